package mockmodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// object is a piece of somebody else's protocol, written once and never read.
type object = map[string]any

// dialect writes a reply in one protocol: the calls, or else the text.
type dialect func(w http.ResponseWriter, r Request, text string, calls []wireCall)

func dialectOf(path string) dialect {
	switch {
	case !strings.HasPrefix(path, http.MethodPost):
		return nil
	case strings.HasSuffix(path, "/chat/completions"):
		return speakChat
	case strings.HasSuffix(path, "/responses"):
		return speakResponses
	case strings.HasSuffix(path, "/messages"):
		return speakAnthropic
	case strings.HasSuffix(strings.ToLower(path), "generatecontent"):
		return speakGemini
	}
	return nil
}

func speakChat(w http.ResponseWriter, r Request, text string, calls []wireCall) {
	message, finish := object{"role": "assistant", "content": text}, "stop"
	var listed []object
	for i, call := range calls {
		listed = append(listed, object{"index": i, "id": call.id, "type": "function", "function": object{"name": call.name, "arguments": string(call.args)}})
		message["tool_calls"], message["content"], finish = listed, nil, "tool_calls"
	}
	completion := func(kind, field string) object {
		return object{
			"id": "chat_mock", "object": kind, "created": 1, "model": r.Model,
			"choices": []object{{"index": 0, field: message, "finish_reason": finish}},
			"usage":   object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens},
		}
	}
	if !r.stream {
		sendJSON(w, http.StatusOK, completion("chat.completion", "message"))
		return
	}
	sendEvents(w, completion("chat.completion.chunk", "delta"))
	_, _ = fmt.Fprint(w, "data: [DONE]\n\n")
}

func speakResponses(w http.ResponseWriter, r Request, text string, calls []wireCall) {
	var output []object
	for _, call := range calls {
		item := object{"type": "function_call", "call_id": call.id, "name": call.name, "arguments": string(call.args)}
		if call.namespace != "" {
			item["namespace"] = call.namespace
		}
		output = append(output, item)
	}
	if len(calls) == 0 {
		output = []object{{"type": "message", "id": "msg_mock", "role": "assistant", "content": []object{{"type": "output_text", "text": text}}}}
	}
	response := object{
		"id": fmt.Sprint("resp_mock_", r.Turn), "object": "response", "status": "completed", "output": output,
		"usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens},
	}
	if !r.stream {
		sendJSON(w, http.StatusOK, response)
		return
	}
	sendEvents(w, object{"type": "response.created", "response": object{"id": response["id"]}})
	for i, item := range output {
		sendEvents(w, object{"type": "response.output_item.done", "output_index": i, "item": item})
	}
	sendEvents(w, object{"type": "response.completed", "response": response})
}

func speakAnthropic(w http.ResponseWriter, r Request, text string, calls []wireCall) {
	blocks, stop := []object{{"type": "text", "text": text}}, "end_turn"
	if len(calls) > 0 {
		blocks, stop = nil, "tool_use"
	}
	for _, call := range calls {
		blocks = append(blocks, object{"type": "tool_use", "id": call.id, "name": call.name, "input": call.args})
	}
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens}
	message := object{"id": fmt.Sprint("msg_mock_", r.Turn), "type": "message", "role": "assistant", "model": r.Model, "usage": usage, "content": []object{}}
	if !r.stream {
		message["content"], message["stop_reason"] = blocks, stop
		sendJSON(w, http.StatusOK, message)
		return
	}
	sendEvents(w, object{"type": "message_start", "message": message})
	for i, block := range blocks {
		delta := object{"type": "text_delta", "text": text}
		if len(calls) > 0 {
			block["input"], delta = object{}, object{"type": "input_json_delta", "partial_json": string(calls[i].args)}
		} else {
			block["text"] = ""
		}
		sendEvents(w, object{"type": "content_block_start", "index": i, "content_block": block},
			object{"type": "content_block_delta", "index": i, "delta": delta}, object{"type": "content_block_stop", "index": i})
	}
	sendEvents(w, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage}, object{"type": "message_stop"})
}

func speakGemini(w http.ResponseWriter, r Request, text string, calls []wireCall) {
	var parts []object
	for _, call := range calls {
		parts = append(parts, object{"functionCall": object{"name": call.name, "args": call.args}})
	}
	if len(calls) == 0 {
		parts = []object{{"text": text}}
	}
	response := object{
		"candidates":    []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens},
	}
	if r.stream {
		sendEvents(w, response)
	} else {
		sendJSON(w, http.StatusOK, response)
	}
}

func sendJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func sendEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if kind, ok := event["type"]; ok {
			_, _ = fmt.Fprintf(w, "event: %s\n", kind)
		}
		data, _ := json.Marshal(event)
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	}
}
