package visual

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"testing"
	"testing/fstest"

	"github.com/wicked-testing/wicked-testing/internal/specialist/browser"
)

// picture is white, 100 pixels wide, with some pixels of the first row painted.
func picture(t *testing.T, height, painted int, paint color.Color) *fstest.MapFile {
	t.Helper()
	img := image.NewRGBA(image.Rect(0, 0, 100, height))
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(img, image.Rect(0, 0, painted, 1), image.NewUniform(paint), image.Point{}, draw.Src)
	var data bytes.Buffer
	if err := png.Encode(&data, img); err != nil {
		t.Fatal(err)
	}
	return &fstest.MapFile{Data: data.Bytes()}
}

func TestLimits(t *testing.T) {
	for name, c := range map[string]struct {
		after      *fstest.MapFile
		kind, want string
	}{
		"exactly 0.1%":       {picture(t, 100, 10, color.Black), "", ""},
		"one pixel more":     {picture(t, 100, 11, color.Black), "", "pixels-changed"},
		"within tolerance":   {picture(t, 100, 100, color.Gray{Y: 235}), "", ""},
		"beyond tolerance":   {picture(t, 100, 100, color.Gray{Y: 220}), "", "pixels-changed"},
		"0.4% of a chart":    {picture(t, 100, 20, color.Black), "chart", ""},
		"0.06% of the brand": {picture(t, 100, 3, color.Black), "brand", "pixels-changed"},
		"a row longer":       {picture(t, 101, 0, color.Black), "", "size-changed"},
	} {
		visit := browser.Visited{Visit: browser.Visit{Name: "a.png", Screenshot: "a.png"}}
		var regions []region
		if c.kind != "" {
			regions, visit.Boxes = []region{{"#top", c.kind}}, [][][4]int{{{0, 0, 100, 50}}}
		}
		files := fstest.MapFS{"baselines/a.png": picture(t, 100, 0, color.Black), "a.png": c.after}
		if got, _, err := compare(files, visit, regions, map[string][]byte{}); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v, want %q", name, got, err, c.want)
		}
	}
}
