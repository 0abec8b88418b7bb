package assertion

import (
	"bytes"
	"errors"
	"io"

	"github.com/wicked-testing/wicked-testing/internal/mask"
)

const maskLength = len(mask.Placeholder)

// touchesMask reports whether content[start:end] overlaps what stands in place of a secret.
func touchesMask(content []byte, start, end int) bool {
	return bytes.Contains(content[max(0, start-maskLength+1):min(len(content), end+maskLength-1)], []byte(mask.Placeholder))
}

// untouched reports whether a span of the content is sure to be what the program wrote, with more after it if it was cut.
func (s source) untouched(start, end int64) (clean bool, err error) {
	if end-start > chunkSize {
		return false, nil
	}
	err = s.read(func(r io.Reader) error {
		from := max(0, start-int64(maskLength))
		if _, err := io.CopyN(io.Discard, r, from); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		near, err := io.ReadAll(io.LimitReader(r, end-from+int64(maskLength)))
		atCut := s.Truncated && from+int64(len(near)) <= end
		// One byte more on each side, because \b looks there.
		clean = !atCut && (s.Masked == 0 || !touchesMask(near, int(start-from)-1, int(end-from)+1))
		return err
	})
	return clean, err
}
