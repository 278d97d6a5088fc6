package plugin

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/engine/engine/libraries/internal/cachefile"
)

// cacheHeader starts a cache file. A CRC-32 of the rest follows, then [schemas] as a gob.
const cacheHeader = "engine schemas 1\n"

// cacheFile returns where the provider's schemas are kept, or "" if they are not.
func cacheFile(opts Options) string {
	if opts.CacheDir == "" || opts.Info.Digest == "" {
		return ""
	}
	return filepath.Join(opts.CacheDir, "schemas", fmt.Sprintf("%x", sha256.Sum256([]byte(opts.Info.Digest))))
}

// readCache returns nil if the file is missing, damaged or of another version.
func readCache(file string) *schemas {
	data, _ := os.ReadFile(file)
	data, ok := bytes.CutPrefix(data, []byte(cacheHeader))
	if !ok || len(data) < crc32.Size || binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return nil
	}
	var all schemas
	if gob.NewDecoder(bytes.NewBuffer(data[crc32.Size:])).Decode(&all) != nil {
		return nil
	}
	return &all
}

func writeCache(file string, all *schemas) {
	var body bytes.Buffer
	if file == "" || gob.NewEncoder(&body).Encode(all) != nil {
		return
	}
	data := binary.BigEndian.AppendUint32([]byte(cacheHeader), crc32.ChecksumIEEE(body.Bytes()))
	cachefile.Write(file, append(data, body.Bytes()...))
}
