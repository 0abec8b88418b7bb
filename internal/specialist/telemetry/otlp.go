package telemetry

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

type attribute struct {
	Key   string
	Value json.RawMessage
}

type span struct {
	TraceID, SpanID, ParentSpanID, Name string
	Attributes                          []attribute
	Events                              []struct {
		Name       string
		Attributes []attribute
	}
	Status struct {
		// Code is a number or its name.
		Code    any
		Message string
	}
	// service is the service.name of the span's resource, as JSON.
	service string
}

func (s span) failed() bool { return s.Status.Code == 2.0 || s.Status.Code == "STATUS_CODE_ERROR" }

// parseTraces reads OTLP JSON: one export, or one a line as the collector's file exporter writes them.
func parseTraces(text []byte) (spans []span, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var export struct {
			ResourceSpans []struct {
				Resource   struct{ Attributes []attribute }
				ScopeSpans []struct{ Spans []span }
			}
		}
		if err := decoder.Decode(&export); errors.Is(err, io.EOF) {
			return spans, nil
		} else if err != nil {
			return nil, fmt.Errorf("the traces are not OTLP JSON: %w", err)
		}
		for _, resource := range export.ResourceSpans {
			service := ""
			for _, a := range resource.Resource.Attributes {
				if a.Key == "service.name" {
					service = string(a.Value)
				}
			}
			for _, scope := range resource.ScopeSpans {
				for _, s := range scope.Spans {
					s.service, s.TraceID, s.SpanID, s.ParentSpanID = service, strings.ToLower(s.TraceID), strings.ToLower(s.SpanID), strings.ToLower(s.ParentSpanID)
					spans = append(spans, s)
				}
			}
		}
	}
}

// wireFields are the fields that we check. Reading these few by hand spares every start of the binary
// the cost of protobuf's runtime.
var wireFields = []struct {
	message string
	number  uint64
	name    string
	kind    string
	repeats bool
}{
	{"export", 1, "resourceSpans", "resourceSpans", true},
	{"resourceSpans", 1, "resource", "resource", false},
	{"resourceSpans", 2, "scopeSpans", "scopeSpans", true},
	{"resource", 1, "attributes", "pair", true},
	{"scopeSpans", 2, "spans", "span", true},
	{"span", 1, "traceId", "hex", false},
	{"span", 2, "spanId", "hex", false},
	{"span", 4, "parentSpanId", "hex", false},
	{"span", 5, "name", "text", false},
	{"span", 9, "attributes", "pair", true},
	{"span", 11, "events", "event", true},
	{"span", 15, "status", "status", false},
	{"event", 2, "name", "text", false},
	{"event", 3, "attributes", "pair", true},
	{"status", 2, "message", "text", false},
	{"status", 3, "code", "enum", false},
	{"pair", 1, "key", "text", false},
	{"pair", 2, "value", "value", false},
	{"value", 1, "stringValue", "text", false},
	{"value", 3, "intValue", "integer", false},
	{"value", 5, "arrayValue", "array", false},
	{"value", 6, "kvlistValue", "pairs", false},
	{"array", 1, "values", "value", true},
	{"pairs", 1, "values", "pair", true},
}

var errWire = errors.New("the export is not OTLP in protobuf")

// protobufToJSON turns a trace export into its JSON form.
func protobufToJSON(data []byte) ([]byte, error) {
	export, err := decodeMessage("export", data, 0)
	if err != nil {
		return nil, err
	}
	return json.Marshal(export)
}

func decodeMessage(message string, data []byte, depth int) (map[string]any, error) {
	object := map[string]any{}
	for len(data) > 0 {
		number, integer, content, size := nextField(data)
		if size <= 0 || depth > 32 {
			return nil, errWire
		}
		data = data[size:]
		for _, field := range wireFields {
			if field.number != number || field.message != message {
				continue
			}
			value, err := decodeValue(field.kind, integer, content, depth)
			if err != nil {
				return nil, err
			}
			if earlier, _ := object[field.name].([]any); field.repeats {
				value = append(earlier, value)
			}
			object[field.name] = value
		}
	}
	return object, nil
}

func decodeValue(kind string, integer uint64, content []byte, depth int) (any, error) {
	switch kind {
	case "text":
		return string(content), nil
	case "hex":
		return hex.EncodeToString(content), nil
	case "enum":
		return integer, nil
	case "integer":
		return strconv.FormatInt(int64(integer), 10), nil
	}
	return decodeMessage(kind, content, depth+1)
}

// nextField reads one field. Its size is 0 if it is malformed.
func nextField(data []byte) (number, integer uint64, content []byte, size int) {
	tag, tagSize := binary.Uvarint(data)
	if tagSize <= 0 {
		return 0, 0, nil, 0
	}
	start, length := tagSize, uint64(0)
	switch wire := tag & 7; wire {
	case 0, 2:
		var n int
		if integer, n = binary.Uvarint(data[start:]); n <= 0 {
			return 0, 0, nil, 0
		}
		if start += n; wire == 2 {
			length = integer
		}
	case 1:
		length = 8
	case 5:
		length = 4
	default:
		return 0, 0, nil, 0
	}
	if length > uint64(len(data)-start) {
		return 0, 0, nil, 0
	}
	return tag >> 3, integer, data[start : start+int(length)], start + int(length)
}
