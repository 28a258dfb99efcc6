package chart

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Fill tells a bar from the others by its pattern, and by its colour besides.
type Fill int

// The fills, from the one that draws the eye most.
const (
	Solid Fill = iota
	Hollow
	Hatched
)

// Bar is one value, with its name above it and its figure at its end.
type Bar struct {
	Name, Figure string
	Value        float64
	Fill         Fill
}

// Bars lie one below another, on one scale that starts at zero.
type Bars []Bar

const barHeight = 10

// SVG draws the bars at a width in points, as an element for a page.
func (b Bars) SVG(width float64) string {
	const rowHeight, figureRoom, gap = 33, 75, 4
	var most float64
	for _, bar := range b {
		most = max(most, bar.Value)
	}
	text := draw.TextStyle{Color: color.Gray{Y: 30}, Font: sans, Handler: plot.DefaultTextHandler}
	return render(width, float64(len(b)*rowHeight+gap), func(canvas draw.Canvas) {
		for i, bar := range b {
			corner := vg.Point{X: 1, Y: canvas.Max.Y - vg.Length((i+1)*rowHeight)}
			var length vg.Length
			if bar.Value > 0 {
				length = vg.Length(max(bar.Value/most*(width-figureRoom), 1))
				bar.Fill.paint(canvas, corner, length)
			}
			canvas.FillText(text, corner.Add(vg.Point{Y: barHeight + 2}), bar.Name)
			canvas.FillText(text, corner.Add(vg.Point{X: length + gap, Y: -1}), bar.Figure)
		}
	})
}

func (f Fill) paint(canvas draw.Canvas, corner vg.Point, length vg.Length) {
	const hatchEvery = 6
	box := vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: length, Y: barHeight})}
	outline := []vg.Point{box.Min, {X: box.Max.X, Y: box.Min.Y}, box.Max, {X: box.Min.X, Y: box.Max.Y}, box.Min}
	line := draw.LineStyle{Width: 0.8}
	switch f {
	case Solid:
		line.Color = styles[0].colour
		canvas.FillPolygon(line.Color, outline)
	case Hollow:
		line.Color = color.Gray{Y: 80}
	case Hatched:
		line.Color = color.RGBA{0xa8, 0x16, 0x1f, 0xff}
		inside := draw.Canvas{Canvas: canvas.Canvas, Rectangle: box}
		for x := box.Min.X - barHeight; x < box.Max.X; x += hatchEvery {
			canvas.StrokeLines(line,
				inside.ClipLinesX([]vg.Point{{X: x, Y: box.Min.Y}, {X: x + barHeight, Y: box.Max.Y}})...)
		}
	}
	canvas.StrokeLines(line, outline)
}

// Swatch is a sample of the fill, as SVG for a legend.
func (f Fill) Swatch() string {
	const width = 30
	return render(width, barHeight+2, func(canvas draw.Canvas) { f.paint(canvas, vg.Point{X: 1, Y: 1}, width-2) })
}
