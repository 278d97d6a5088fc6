package state

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/engine/engine/stateref"
	"github.com/engine/engine/typecheck"
)

// A Binding names the provider configuration and type that manage an object.
type Binding struct {
	Library string `json:"library"` // a canonical source
	Alias   string `json:"alias"`
	Type    string `json:"type"` // differs from the address's only while a move changes it
	// Bare says that the provider had no arguments, so it can be started again
	// after its declaration is gone.
	Bare bool `json:"bare,omitempty"`
}

// An Entry is all that state holds under one address. Entries and their objects
// are shared between snapshots, and never changed in place.
type Entry struct {
	Address stateref.Address `json:"address"`
	// Current is nil if only deposed objects remain.
	Current *Object `json:"current,omitempty"`
	// Deposed holds replaced objects that are still to be deleted, by an
	// eight-character key.
	Deposed map[string]*Object `json:"deposed,omitempty"`
}

// Objects yields the current object under the key "", then the deposed ones in order.
func (e *Entry) Objects() iter.Seq2[string, *Object] {
	return func(yield func(string, *Object) bool) {
		if e.Current != nil && !yield("", e.Current) {
			return
		}
		if len(e.Deposed) == 0 {
			return
		}
		for _, key := range slices.Sorted(maps.Keys(e.Deposed)) {
			if !yield(key, e.Deposed[key]) {
				return
			}
		}
	}
}

// An Object is a resource, the last result of a data source, or an action's outputs.
type Object struct {
	Binding       Binding `json:"binding"`
	SchemaVersion int64   `json:"schema_version,omitempty"`
	// Attributes is cty's JSON for the schema's type, as in Terraform's state.
	Attributes      json.RawMessage   `json:"attributes,omitempty"`
	Flat            map[string]string `json:"attributes_flat,omitempty"` // from old Terraform states
	Private         []byte            `json:"private,omitempty"`
	Identity        json.RawMessage   `json:"identity,omitempty"`
	IdentityVersion int64             `json:"identity_version,omitempty"`
	// Sensitive lists the secret parts, whether the schema or the program says so.
	Sensitive []typecheck.Path `json:"sensitive,omitempty"`
	// Masked lists those of them that only seem to be copies of a secret. An engine
	// that drops this field hides them all the same.
	Masked  []typecheck.Path `json:"masked,omitempty"`
	Tainted bool             `json:"tainted,omitempty"`
	// Arrived says that the object came from another stack, and that no provider of this one
	// has found it yet. A provider that cannot find it may only be looking in another account.
	Arrived bool `json:"arrived,omitempty"`

	CreateBeforeDestroy bool `json:"create_before_destroy,omitempty"`
	PreventDestroy      bool `json:"prevent_destroy,omitempty"`
	Retain              bool `json:"retain,omitempty"`

	// Dependencies are selectors for the objects that this one uses directly.
	Dependencies []stateref.Address `json:"dependencies,omitempty"`
	// Linked is the serial of the run that wrote Dependencies. A cycle among
	// stored edges is broken at the lowest.
	Linked uint64 `json:"linked,omitempty"`

	// Change identifies the last create, update or run of the object.
	Change string `json:"change,omitempty"`
	// Triggers holds a digest of what each of the node's triggers last saw. Like
	// Applied, it is treated as a secret and never shown.
	Triggers map[string]string `json:"triggers,omitempty"`
	// Sightings holds what Triggers would of the members of large collections.
	Sightings []Sighting `json:"sightings,omitempty"`
	// Applied is a digest of the arguments, provider package and provider config
	// that the object last agreed with.
	Applied string `json:"applied,omitempty"`
	// Unrippled is set if the attributes have changed only through changes of other objects, as
	// a role's do when a policy is attached. It is a digest of what they were before, and like
	// Applied is never shown. An engine that drops it only rebases fewer plans.
	Unrippled string `json:"unrippled,omitempty"`
	// OnDestroy is kept here, so that it outlives the declaration.
	OnDestroy []Provisioner `json:"on_destroy,omitempty"`
}

// A Provisioner is an action to run before an object is deleted.
type Provisioner struct {
	Binding  Binding         `json:"binding"`
	Config   typecheck.Value `json:"config"`
	Continue bool            `json:"continue,omitempty"`
}

// An Operation is a change that a provider makes.
type Operation string

// The operations that an [Intent] announces.
const (
	Create Operation = "create"
	Update Operation = "update"
	Delete Operation = "delete"
	Run    Operation = "run"
)

// An Intent records that a provider was about to be asked for a change. It stays
// open until the outcome is recorded.
type Intent struct {
	ID        string           `json:"id"` // a ULID
	Address   stateref.Address `json:"address"`
	Deposed   string           `json:"deposed,omitempty"`
	Operation Operation        `json:"operation"`
	Binding   Binding          `json:"binding"`
	Time      time.Time        `json:"time"`
}

// An Output is a stored result of the program.
type Output struct {
	Value       typecheck.Value `json:"value"` // marked where it is sensitive
	Description string          `json:"description,omitempty"`
}
