package answerd

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// A field is one that JSON has. Its tags `title`, `description` and `format` shape the form.
type field struct {
	reflect.StructField
	name, title string
	isOptional  bool
}

// schemaOf gives the JSON Schema of a type. Those around it are given too, since a type may hold itself.
func schemaOf(kind reflect.Type, around []reflect.Type) object {
	readsItself := reflect.PointerTo(kind).Implements(reflect.TypeFor[json.Unmarshaler]())
	if readsItself || slices.Contains(around, kind) {
		return object{}
	}

	around = append(around, kind)
	zero := reflect.Zero(kind)
	switch {
	case kind.Kind() == reflect.Pointer:
		return schemaOf(kind.Elem(), around)
	case kind.Kind() == reflect.Struct:
		return structSchema(kind, around)
	case kind.Kind() == reflect.Map:
		return object{"type": "object", "additionalProperties": schemaOf(kind.Elem(), around)}
	case kind.Kind() == reflect.String || kind == reflect.TypeFor[[]byte]():
		return object{"type": "string"}
	case kind.Kind() == reflect.Slice || kind.Kind() == reflect.Array:
		return object{"type": "array", "items": schemaOf(kind.Elem(), around)}
	case kind.Kind() == reflect.Bool:
		return object{"type": "boolean"}
	case zero.CanInt() || zero.CanUint():
		return object{"type": "integer"}
	case zero.CanFloat():
		return object{"type": "number"}
	}
	return object{}
}

func structSchema(kind reflect.Type, around []reflect.Type) object {
	properties := object{}
	required := []string{}
	for _, field := range fieldsOf(kind) {
		schema := schemaOf(field.Type, around)
		for _, keyword := range []string{"title", "description", "format"} {
			if text := field.Tag.Get(keyword); text != "" {
				schema[keyword] = text
			}
		}
		properties[field.name] = schema
		if !field.isOptional {
			required = append(required, field.name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

// fieldsOf takes a pointer, and a field with omitempty or omitzero, as optional.
func fieldsOf(kind reflect.Type) []field {
	var fields []field
	for _, found := range reflect.VisibleFields(kind) {
		name, options, _ := strings.Cut(found.Tag.Get("json"), ",")
		if found.IsExported() && !found.Anonymous && name != "-" {
			isOptional := found.Type.Kind() == reflect.Pointer || strings.Contains(options, "omit")
			title := cmp.Or(found.Tag.Get("title"), found.Name)
			fields = append(fields, field{found, cmp.Or(name, found.Name), title, isOptional})
		}
	}
	return fields
}
