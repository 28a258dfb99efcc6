package chart

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Style tells a line from the others by its dashes and its marker, and by its colour besides.
type Style int

// The colours are mostly those that Okabe and Ito chose for colour-blind readers.
var styles = []struct {
	colour color.RGBA
	dashes []vg.Length
	marker draw.GlyphDrawer
}{
	{color.RGBA{0x00, 0x72, 0xb2, 0xff}, nil, draw.CircleGlyph{}},
	{color.RGBA{0xd5, 0x5e, 0x00, 0xff}, []vg.Length{6, 3}, draw.BoxGlyph{}},
	{color.RGBA{0x00, 0x87, 0x62, 0xff}, []vg.Length{1.5, 2}, draw.PyramidGlyph{}},
	{color.RGBA{0xb5, 0x5a, 0x8c, 0xff}, []vg.Length{8, 2, 1.5, 2}, draw.RingGlyph{}},
	{color.RGBA{0xb0, 0x78, 0x00, 0xff}, []vg.Length{3, 3}, draw.TriangleGlyph{}},
	{color.RGBA{0x3a, 0x96, 0xcc, 0xff}, []vg.Length{11, 3}, draw.SquareGlyph{}},
	{color.RGBA{0x6a, 0x3d, 0x9a, 0xff}, []vg.Length{5, 2, 1, 2, 1, 2}, draw.PlusGlyph{}},
	{color.RGBA{0xc0, 0x10, 0x20, 0xff}, []vg.Length{14, 2}, draw.CrossGlyph{}},
	{color.RGBA{0x22, 0x22, 0x22, 0xff}, []vg.Length{1, 3}, draw.CrossGlyph{}},
}

// Styles for what is to stand behind the other lines.
const (
	Guide    Style = 100 + iota // thin, dashed and black
	Backdrop                    // broad and grey
)

func (s Style) line() draw.LineStyle {
	switch s {
	case Guide:
		return draw.LineStyle{Color: color.Black, Width: 0.8, Dashes: []vg.Length{4, 3}}
	case Backdrop:
		return draw.LineStyle{Color: color.Gray{Y: 190}, Width: 4}
	}
	style := styles[int(s)%len(styles)]
	return draw.LineStyle{Color: style.colour, Width: 1.4, Dashes: style.dashes}
}

func (s Style) marker() draw.GlyphStyle {
	if s >= Guide {
		return draw.GlyphStyle{}
	}
	style := styles[int(s)%len(styles)]
	return draw.GlyphStyle{Color: style.colour, Radius: 3, Shape: style.marker}
}

// Swatch is a sample of the style, as SVG for a legend.
func (s Style) Swatch() string {
	const width, height = 30, 10
	return render(width, height, func(canvas draw.Canvas) {
		canvas.StrokeLine2(s.line(), 0, height/2, width, height/2)
		canvas.DrawGlyphNoClip(s.marker(), canvas.Center())
	})
}
