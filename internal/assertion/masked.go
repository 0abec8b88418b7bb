package assertion

import (
	"errors"
	"io"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// maxMaskLength bounds what stands in place of a secret.
const maxMaskLength = 256

var maskText = lazyre.New(`MASKPATTERN`)

// touchesMask reports whether content[start:end] overlaps what stands in place of a secret.
func touchesMask(content []byte, start, end int) bool {
	from := max(0, start-maxMaskLength)
	for _, span := range maskText().FindAllIndex(content[from:min(len(content), end+maxMaskLength)], -1) {
		if from+span[0] < end && start < from+span[1] {
			return true
		}
	}
	return false
}

// untouched reports whether a span of the content is sure to be what the program wrote, with more after it if it was cut.
func (s source) untouched(start, end int64) (clean bool, err error) {
	if end-start > chunkSize {
		return false, nil
	}
	err = s.read(func(r io.Reader) error {
		from := max(0, start-maxMaskLength)
		if _, err := io.CopyN(io.Discard, r, from); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		near, err := io.ReadAll(io.LimitReader(r, end-from+maxMaskLength))
		atCut := s.Truncated && from+int64(len(near)) <= end
		// One byte more on each side, because \b looks there.
		clean = !atCut && (s.Masked == 0 || !touchesMask(near, int(start-from)-1, int(end-from)+1))
		return err
	})
	return clean, err
}
