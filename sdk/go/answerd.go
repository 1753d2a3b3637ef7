// Package answerd makes plain Go functions the producers of an answerd plugin.
//
// Set Plugin and call Producer in an init function. `answerd plugin new --lang go` copies this package into a project.
package answerd

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// About is a plugin's identity. Pages show its author, licence and source as its own claims.
type About struct {
	Name, Version, Author, License, Source string
}

// Plugin is this plugin's identity.
var Plugin About

// A Block is one part of a view, such as {"type": "verdict", "text": "A refund is due."}.
type Block map[string]any

// A Viewer is a result that says what a reader sees. The fields of any other result become the verdict.
type Viewer interface {
	View() []Block
}

// A Refusal is an error that names the request's field at fault.
type Refusal struct {
	Message string `json:"message"`
	Path    string `json:"path,omitempty"`
}

func (refusal Refusal) Error() string { return refusal.Message }

type object = map[string]any

var (
	described []object
	producers = map[string]func(request []byte) (any, error){}
)

// Producer offers a function under an id. The request's type gives its schema and its form, and an error refuses it.
func Producer[Request, Result any](id, description string, compute func(Request) (Result, error)) {
	schema := schemaOf(reflect.TypeFor[Request](), nil)
	described = append(described, object{"id": id, "description": description, "requestSchema": schema})
	producers[id] = func(given []byte) (any, error) {
		var request Request
		decoder := json.NewDecoder(bytes.NewReader(given))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&request); err != nil {
			return nil, err
		}
		return compute(request)
	}
}

func manifest() object {
	reply := object{"abi": 1, "name": Plugin.Name, "version": Plugin.Version, "producers": described}
	if Plugin.Author+Plugin.License+Plugin.Source != "" {
		reply["credits"] = object{"author": Plugin.Author, "license": Plugin.License, "source": Plugin.Source}
	}
	return reply
}

func answer(input []byte) object {
	var call struct {
		Producer string
		Request  json.RawMessage
	}
	if err := json.Unmarshal(input, &call); err != nil || producers[call.Producer] == nil {
		return object{"refused": Refusal{Message: "this plugin cannot run " + call.Producer}}
	}

	result, err := producers[call.Producer](call.Request)
	if err != nil {
		refusal := Refusal{Message: err.Error()}
		errors.As(err, &refusal)
		return object{"refused": refusal}
	}
	short := object{"evaluationStatus": "COMPUTED", "value": result}
	return object{"answered": object{"result": result, "answer": short, "view": object{"blocks": viewOf(result)}}}
}

func viewOf(result any) []Block {
	if viewer, ok := result.(Viewer); ok {
		return viewer.View()
	}
	value := reflect.Indirect(reflect.ValueOf(result))
	if value.Kind() != reflect.Struct {
		return []Block{{"type": "verdict", "text": "Result: " + shown(result)}}
	}

	var parts []string
	for _, field := range fieldsOf(value.Type()) {
		parts = append(parts, fmt.Sprintf("%s: %s", field.title, shown(value.FieldByIndex(field.Index).Interface())))
	}
	return []Block{{"type": "verdict", "text": strings.Join(parts, "; ")}}
}

func shown(value any) string {
	written := encode(value)
	var text string
	if json.Unmarshal(written, &text) == nil && text != "" {
		return text
	}
	return string(written)
}

func encode(value any) []byte {
	written, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return written
}
