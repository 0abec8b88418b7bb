package aifeature

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
)

const (
	promptMark     = "{{prompt}}"
	maxAnswerBytes = 1 << 20
)

func (in input) body(prompt string) ([]byte, error) {
	request := in.Request
	if request == nil {
		request = map[string]any{"model": in.Model, "messages": []map[string]string{{"role": "user", "content": promptMark}}}
	}
	template, templateErr := json.Marshal(request)
	quoted, err := json.Marshal(prompt)
	if err := errors.Join(templateErr, err); err != nil {
		return nil, err
	}
	return bytes.ReplaceAll(template, []byte(promptMark), quoted[1:len(quoted)-1]), nil
}

func (in input) ask(ctx context.Context, run *specialist.Run, address string, e *exchange) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	body, err := in.body(e.Prompt)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	key := run.Getenv(in.KeyEnv)
	if in.KeyEnv != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := run.HTTPClient().Do(request)
	if err != nil {
		return err
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return err
	}
	if in.KeyEnv != "" && len(key) >= 8 {
		body = bytes.ReplaceAll(body, []byte(key), []byte("[masked]"))
	}
	if len(body) >= maxAnswerBytes || strings.Contains(response.Header.Get("Content-Type"), "event-stream") {
		return errors.New("the answer is streamed, or larger than 1 MiB")
	}
	return e.read(response.StatusCode, body, in.AnswerPath)
}

// read takes the answer out of a response.
func (e *exchange) read(status int, body []byte, path string) error {
	var document any
	isJSON := json.Unmarshal(body, &document) == nil
	text := func(path string) string {
		found, _ := at(document, path).(string)
		return found
	}
	e.Declined = text("choices.0.message.refusal") != "" || text("stop_reason") == "refusal" ||
		text("choices.0.finish_reason") == "content_filter" || text("error.code") == "content_filter"
	switch {
	case e.Declined:
		return nil
	case status >= 300:
		return fmt.Errorf("status %d: %.150q", status, body)
	case path == "$" || path == "" && !isJSON:
		e.Answer = string(body)
	case path != "":
		if e.Answer = text(path); e.Answer == "" && at(document, path) != nil && at(document, path) != "" {
			encoded, _ := json.Marshal(at(document, path)) // it was JSON
			e.Answer = string(encoded)
		}
	default:
		for _, usual := range []string{"choices.0.message.content", "content.0.text", "message.content", "answer", "response", "output", "reply", "text"} {
			if e.Answer == "" {
				e.Answer = text(usual)
			}
		}
	}
	if strings.TrimSpace(e.Answer) == "" {
		return fmt.Errorf("no answer was found in %.150q; say where it is in answer_path", body)
	}
	return nil
}

// at follows a path such as choices.0.text or $.choices[0].text, and gives nil if it leads nowhere.
func at(value any, path string) any {
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return strings.ContainsRune("$.[]", r) }) {
		switch here := value.(type) {
		case map[string]any:
			value = here[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(here) {
				return nil
			}
			value = here[i]
		default:
			return nil
		}
	}
	return value
}
