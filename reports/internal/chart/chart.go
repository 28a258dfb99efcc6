// Package chart draws line and bar charts as SVG that can be read without telling colours apart.
package chart

import (
	"bytes"
	"cmp"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	leftMargin  = 46 // the same for every chart, so that their time axes line up
	rightMargin = 14
	textSize    = 11
)

// Chart is some lines over one pair of axes.
type Chart struct {
	Lines  []Line
	Bands  []Band
	XMax   float64
	XTicks []Tick // nil for round numbers
	XUnit  string // of those; "" for seconds
	LogY   bool
}

// Line is one curve. Each run of points is drawn apart from the others.
type Line struct {
	Name    string
	Style   Style
	Runs    [][]Point
	MarkAll bool // each point is a measurement of its own
}

// Point is a place on a chart.
type Point = plotter.XY

// Tick is a labelled place on an axis.
type Tick = plot.Tick

// Band shades a stretch of the x axis.
type Band struct {
	From, To float64
	Label    string
}

var sans = font.Font{Typeface: "Liberation", Variant: "Sans", Size: textSize}

// SVG draws the chart at a size in points, as an element for a page. It holds no name of a line.
func (c Chart) SVG(width, height float64) string {
	p := plot.New()
	p.BackgroundColor = nil
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{Y: 225}, color.Gray{Y: 235}
	p.Add(bands(c.Bands), grid)
	least, most := math.Inf(1), math.Inf(-1)
	for _, line := range c.Lines {
		p.Add(line)
		for _, run := range line.Runs {
			for _, point := range run {
				least, most = min(least, point.Y), max(most, point.Y)
			}
		}
	}
	p.X.Min, p.X.Max, p.X.Tick.Marker = 0, c.XMax, linearTicks{unit: cmp.Or(c.XUnit, " s"), most: int(width / 55)}
	if c.XTicks != nil {
		p.X.Tick.Marker = plot.ConstantTicks(c.XTicks)
	}
	const headroom = 1.15 // for the bands' labels
	p.Y.Min, p.Y.Max, p.Y.Tick.Marker = min(least, 0), max(most*headroom, 1), linearTicks{most: 5}
	if c.LogY {
		p.Y.Min, p.Y.Max = math.Pow(10, math.Floor(math.Log10(least))),
			math.Pow(10, math.Ceil(math.Log10(most*headroom)))
		p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, decadeTicks{}
	}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Tick.Label.Font, axis.Padding, axis.Tick.Length = sans, 0, 3
	}
	return render(width, height, func(canvas draw.Canvas) {
		data := p.DataCanvas(canvas)
		p.Draw(draw.Crop(canvas, max(leftMargin-data.Min.X, 0), min(canvas.Max.X-data.Max.X-rightMargin, 0), 2, -4))
	})
}

func render(width, height float64, paint func(draw.Canvas)) string {
	canvas := vgsvg.New(vg.Length(width), vg.Length(height))
	paint(draw.New(canvas))
	var document bytes.Buffer
	_, _ = canvas.WriteTo(&document) // into memory
	// A page wants no XML prologue, and sizes the element itself.
	_, rest, _ := bytes.Cut(document.Bytes(), []byte("viewBox"))
	return `<svg aria-hidden="true" viewBox` + string(rest)
}

// Plot implements plot.Plotter. Markers come a few to a line, and at other places for each style.
func (l Line) Plot(canvas draw.Canvas, p *plot.Plot) {
	const markerEvery = 70
	toX, toY := p.Transforms(&canvas)
	nextMarker := canvas.Min.X + vg.Length(10+int(l.Style)*23%markerEvery)
	for _, run := range l.Runs {
		points := make([]vg.Point, len(run))
		for i, point := range run {
			points[i] = vg.Point{X: toX(point.X), Y: toY(point.Y)}
		}
		canvas.StrokeLines(l.Style.line(), points)
		for _, point := range points {
			if point.X >= nextMarker || len(points) == 1 || l.MarkAll {
				canvas.DrawGlyphNoClip(l.Style.marker(), point)
				nextMarker = point.X + markerEvery
			}
		}
	}
}

type bands []Band

func (b bands) Plot(canvas draw.Canvas, p *plot.Plot) {
	const thinnest = 2
	toX, _ := p.Transforms(&canvas)
	label := draw.TextStyle{Color: color.Gray{Y: 60}, Font: sans, YAlign: draw.YTop, Handler: p.TextHandler}
	for _, band := range b {
		left, top, bottom := toX(min(band.From, p.X.Max)), canvas.Max.Y, canvas.Min.Y
		right := max(toX(min(band.To, p.X.Max)), left+thinnest)
		canvas.FillPolygon(color.NRGBA{A: 26},
			[]vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}})
		canvas.StrokeLine2(draw.LineStyle{Color: label.Color, Width: 0.7}, left, bottom, left, top)
		canvas.FillText(label, vg.Point{X: left + 3, Y: top - 1}, band.Label)
	}
}
