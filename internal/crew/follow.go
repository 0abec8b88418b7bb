package crew

import (
	"io"
	"os"
	"unicode/utf8"
)

// Follower gives a run's events as they happen, with its agents' output between them as unitOutputDelta.
type Follower struct {
	folder Folder
	stamp  string
	seq    int
	// streaming is the dispatch whose transcript has been passed on up to offset.
	streaming *Event
	offset    int64
}

// Follow starts after the events so far, or with fromStart at the first.
func (f Folder) Follow(fromStart bool) *Follower {
	follower := &Follower{folder: f}
	if !fromStart {
		_, _ = follower.Poll()
	}
	return follower
}

// Poll gives what is new since the last call. It does not wait.
func (f *Follower) Poll() (news []Event, err error) {
	if now := f.folder.Stamp(); now != f.stamp {
		f.stamp = now
		events, err := f.folder.Events()
		if err != nil {
			return nil, err
		}
		for _, e := range events[min(f.seq, len(events)):] {
			news = append(append(news, f.output()...), e)
			if f.seq = e.Seq; e.Type == "unitExecuting" {
				f.streaming, f.offset = &e, 0
			}
		}
	}
	return append(news, f.output()...), nil
}

func (f *Follower) output() []Event {
	if f.streaming == nil {
		return nil
	}
	file, err := os.Open(f.folder.transcriptPath(f.streaming.Ord, *f.streaming.Attempt))
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.NewSectionReader(file, f.offset, 1<<30))
	// A character that is half written waits for its other half.
	for back := 1; back < utf8.UTFMax && back <= len(text); back++ {
		if tail := text[len(text)-back:]; utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) {
			text = text[:len(text)-back]
			break
		}
	}
	if len(text) == 0 {
		return nil
	}
	f.offset += int64(len(text))
	delta := *f.streaming
	delta.Type, delta.Seq, delta.Text = "unitOutputDelta", 0, string(text)
	return []Event{delta}
}
