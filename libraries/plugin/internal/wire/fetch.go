package wire

import (
	"context"
	"reflect"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// FetchSchemas calls [GetSchema], and keeps each type's schema in the bytes that it came
// in. A plain call would decode all ten megabytes of a large provider, and encode them again.
func FetchSchemas(ctx context.Context, conn Conn) (SchemaReply, error) {
	b := GetSchema.resolve(conn.Version)
	if b.err != nil {
		return SchemaReply{}, b.err
	}
	// A message without fields keeps all that it is sent, undecoded.
	var raw emptypb.Empty
	if err := conn.GRPC.Invoke(ctx, b.path, &emptypb.Empty{}, &raw); err != nil {
		return SchemaReply{}, err
	}
	return splitSchemas(b.reply, raw.ProtoReflect().GetUnknown())
}

// splitSchemas cuts the maps of schemas out of an encoded reply, and decodes the rest.
func splitSchemas(message boundMessage, data []byte) (SchemaReply, error) {
	var reply SchemaReply
	target := reflect.ValueOf(&reply).Elem()
	schemaMaps := map[protowire.Number]*map[string]Encoded{}
	for _, f := range message.fields {
		if schemas, ok := target.Field(f.index).Addr().Interface().(*map[string]Encoded); ok {
			schemaMaps[f.desc.Number()] = schemas
		}
	}
	var rest []byte
	err := eachField(data, func(f rawField) error {
		if schemas := schemaMaps[f.number]; schemas != nil {
			return addEntry(schemas, f.content)
		}
		rest = append(rest, f.whole...)
		return nil
	})
	if err != nil {
		return SchemaReply{}, err
	}
	decoded := message.New()
	if err := proto.Unmarshal(rest, decoded.Interface()); err != nil {
		return SchemaReply{}, err
	}
	message.get(target, decoded)
	return reply, nil
}

// Protobuf encodes an entry of a map as a message with these two fields.
const (
	entryKey   = 1
	entryValue = 2
)

func addEntry(schemas *map[string]Encoded, entry []byte) error {
	var name string
	var schema Encoded
	err := eachField(entry, func(f rawField) error {
		switch f.number {
		case entryKey:
			name = string(f.content)
		case entryValue:
			schema = f.content
		}
		return nil
	})
	if *schemas == nil {
		*schemas = map[string]Encoded{}
	}
	(*schemas)[name] = schema
	return err
}

// A rawField is one field of an encoded message.
type rawField struct {
	number protowire.Number
	whole  []byte // with its tag
	// content is the string or message that it holds, and nil for any other value.
	content []byte
}

func eachField(data []byte, visit func(rawField) error) error {
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return protowire.ParseError(size)
		}
		f := rawField{number: number, whole: data[:size]}
		if kind == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(data)
			f.content, _ = protowire.ConsumeBytes(data[tagSize:])
		}
		if err := visit(f); err != nil {
			return err
		}
		data = data[size:]
	}
	return nil
}
