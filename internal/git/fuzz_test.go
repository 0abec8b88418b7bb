package git

import "testing"

func FuzzOutputParsers(f *testing.F) {
	f.Add([]byte("abc blob 1\nx\n"))
	f.Add([]byte("\x00id\x00name\x00mail\x001\x00subject\x00\nfile\x00"))
	f.Fuzz(func(t *testing.T, out []byte) {
		if _, data, rest := nextObject(out); len(data)+len(rest) > len(out) {
			t.Error("more came out than went in")
		}
		parseLog(fields(out))
	})
}
