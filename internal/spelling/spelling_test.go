package spelling

import "testing"

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"stdot": "stdout", "STDRER": "stderr", "stdout": "stdout", "output": "", "": ""} {
		if got, ok := Nearest(word, 2, "stderr", "stdout"); got != want || ok != (want != "") {
			t.Errorf("%q gave %q, want %q", word, got, want)
		}
	}
}
