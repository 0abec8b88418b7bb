package version

import "testing"

func TestRangesReadAsInNpm(t *testing.T) {
	for _, c := range []struct {
		version string
		in, out []string
	}{
		{"0.4.2", []string{"0.4.2", "=v0.4.2", ">= 0.4.2", ">0.3.10", "<=0.4.2", "<0.10.0", "~0.4.0", "^0.4.1"}, []string{"0.4.0", ">0.4.2", "<0.4.2", "~0.3.0", "^0.3.0", "^0.4.3", "^0.0.2"}},
		{"1.5.0", []string{"^1.2.3"}, []string{"~1.2.3", "^0.5.0", "^2.0.0"}},
		{"0.0.3", []string{"^0.0.3"}, []string{"^0.0.2"}},
	} {
		for want, specs := range map[bool][]string{true: c.in, false: c.out} {
			for _, spec := range specs {
				if got, valid := Satisfies(c.version, spec); got != want || !valid {
					t.Errorf("%s in %s: %t, valid %t", c.version, spec, got, valid)
				}
			}
		}
	}
	for _, spec := range []string{"", "1.2", "latest", "=>1.0.0", "1.0.0-rc", "1.2.3.4", "1.x.0", "+1.0.0"} {
		if _, valid := Satisfies(Number, spec); valid {
			t.Errorf("%q is taken for a range", spec)
		}
	}
}
