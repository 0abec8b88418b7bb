package production

import "testing"

func FuzzASelectorIsWrittenAsItWasRead(f *testing.F) {
	f.Add(`http_requests_total{code=~"5..", path!='a"b',}`)
	f.Add(`a:b{c="}\n\\"}`)
	f.Fuzz(func(t *testing.T, text string) {
		first, err := parseSelector(text)
		if err != nil {
			return
		}
		if second, err := parseSelector(first.String()); err != nil || second.String() != first.String() {
			t.Errorf("%s was read back as %s: %v", first, second, err)
		}
	})
}
