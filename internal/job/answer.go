package job

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// The states of a job.
const (
	StateRunning = "running"
	StateDone    = "done"
)

// Running is the answer while the work goes on.
type Running struct {
	State          string `json:"state"`
	JobID          string `json:"job_id"`
	Tool           string `json:"tool"`
	ElapsedSeconds int    `json:"elapsed_seconds"`
	Progress       string `json:"progress,omitempty"`
	Next           string `json:"next"`
}

// Page is a part of a result's JSON text.
type Page struct {
	JobID      string `json:"job_id"`
	Text       string `json:"text"`
	TotalBytes int    `json:"total_bytes"`
	NextOffset int    `json:"next_offset,omitempty"`
	Next       string `json:"next"`
}

// Answer is what to tell a client now: that the job is running, or its result, cut to fit if need be.
func (j *Job) Answer() (json.RawMessage, error) {
	if !j.Ended() {
		j.mu.Lock()
		defer j.mu.Unlock()
		return encode(Running{
			State: StateRunning, JobID: j.ID, Tool: j.Tool, Progress: j.latest,
			ElapsedSeconds: int(time.Since(j.Started).Seconds()),
			Next:           "There is no result yet. Call job with this job_id until there is one.",
		})
	}
	whole, err := j.whole()
	if err != nil || Fits(whole) {
		return whole, err
	}
	return shrink(whole, j.ID)
}

// whole is the ended job's result, with its notices.
func (j *Job) whole() (json.RawMessage, error) {
	result, err := j.Result()
	if err != nil {
		return nil, err
	}
	data, err := encode(result)
	if err != nil {
		return nil, err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.notices) == 0 {
		return data, nil
	}
	return withField(data, "notices", j.notices)
}

// Collected is Answer for a client that was told to come back: a result also says that the job is done.
func (j *Job) Collected() (json.RawMessage, error) {
	ended := j.Ended()
	answer, err := j.Answer()
	if err != nil || !ended {
		return answer, err
	}
	return withField(answer, "state", StateDone)
}

// Page reads the ended job's whole result from a byte offset.
func (j *Job) Page(offset int) (Page, error) {
	whole, err := j.whole()
	if err != nil {
		return Page{}, err
	}
	if offset < 0 || offset > len(whole) {
		return Page{}, fault.Usage("offset %d is outside the result", offset).WithFix("use 0 to %d", len(whole))
	}
	for size := len(whole) - offset; ; size = min(size*3/4, maxResultBytes/2) {
		end := offset + size
		for end < len(whole) && end > offset && !utf8.RuneStart(whole[end]) {
			end--
		}
		page := Page{JobID: j.ID, Text: string(whole[offset:end]), TotalBytes: len(whole), Next: "This is the end of the result."}
		if end < len(whole) {
			page.NextOffset, page.Next = end, fmt.Sprintf("Call job again with offset %d for more.", end)
		}
		if size < maxResultBytes && Fits(page) {
			return page, nil
		}
	}
}

func encode(v any) (json.RawMessage, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSpace(buf.Bytes()), err
}

// withField adds a field at the end of a JSON object, unless the object has it.
func withField(object json.RawMessage, name string, value any) (json.RawMessage, error) {
	var fields map[string]json.RawMessage
	encoded, err := encode(value)
	if err = errors.Join(err, json.Unmarshal(object, &fields)); err != nil || fields[name] != nil {
		return object, err
	}
	separator := ","
	if len(fields) == 0 {
		separator = ""
	}
	return fmt.Appendf(slices.Clone(object[:len(object)-1]), "%s%q:%s}", separator, name, encoded), nil
}
