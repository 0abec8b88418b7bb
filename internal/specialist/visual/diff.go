package visual

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io/fs"
)

const (
	// tolerance is how far two colours may be apart, from 0 to 1, and still count as one.
	tolerance = 0.1
	// farthest is the largest value of distance.
	farthest  = 35215
	maxPixels = 100_000_000
)

func readImage(files fs.FS, file string) (*image.RGBA, error) {
	data, err := fs.ReadFile(files, file)
	if err != nil {
		return nil, err
	}
	if size, err := png.DecodeConfig(bytes.NewReader(data)); err == nil && size.Width*size.Height > maxPixels {
		return nil, fmt.Errorf("%s has more than %d pixels", file, maxPixels)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if rgba, ok := decoded.(*image.RGBA); ok {
		return rgba, nil
	}
	flat := image.NewRGBA(decoded.Bounds())
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, decoded, image.Point{}, draw.Over)
	return flat, nil
}

type tally struct {
	changed, all int
	bounds       image.Rectangle
}

func (t tally) percent() float64 { return 100 * float64(t.changed) / float64(max(t.all, 1)) }

type difference struct {
	// areas has the rest of the page, then each region.
	areas []tally
	// picture is the page, faded, with the changed pixels in red.
	picture *image.Paletted
}

// diff compares two images of one size. A pixel counts for the first region that has it in a box.
func diff(before, after *image.RGBA, regions [][][4]int) difference {
	palette := color.Palette{color.Gray{Y: 200}, color.Gray{Y: 218}, color.Gray{Y: 236}, color.White, color.RGBA{R: 255, A: 255}}
	d := difference{areas: make([]tally, len(regions)+1), picture: image.NewPaletted(after.Rect, palette)}
	for y := range after.Rect.Dy() {
		for x := range after.Rect.Dx() {
			was, is := before.RGBAAt(x, y), after.RGBAAt(x, y)
			area, shade := &d.areas[areaOf(x, y, regions)], is.G/64
			area.all++
			if was != is && distance(was, is) > farthest*tolerance*tolerance {
				area.changed, area.bounds, shade = area.changed+1, area.bounds.Union(image.Rect(x, y, x+1, y+1)), 4
			}
			d.picture.SetColorIndex(x, y, shade)
		}
	}
	return d
}

func areaOf(x, y int, regions [][][4]int) int {
	for i, boxes := range regions {
		for _, box := range boxes {
			if x >= box[0] && y >= box[1] && x < box[0]+box[2] && y < box[1]+box[3] {
				return i + 1
			}
		}
	}
	return 0
}

// distance is the square of the perceived difference of two colours, in the YIQ space. It is the
// measure that pixelmatch uses, so that a tolerance means the same in both.
func distance(a, b color.RGBA) float64 {
	red, green, blue := float64(a.R)-float64(b.R), float64(a.G)-float64(b.G), float64(a.B)-float64(b.B)
	y := 0.2989*red + 0.5866*green + 0.1145*blue
	i := 0.5960*red - 0.2742*green - 0.3218*blue
	q := 0.2115*red - 0.5226*green + 0.3111*blue
	return 0.5053*y*y + 0.299*i*i + 0.1957*q*q
}
