package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/engine/engine/internal/textfile"
)

// tokenVariable returns the environment variable that holds host's token.
func tokenVariable(host string) string {
	return "TF_TOKEN_" + strings.NewReplacer(".", "_", "-", "__", ":", "_").Replace(host)
}

// tokenFor looks in the environment, then where `terraform login` and `tofu login` save tokens.
func tokenFor(host string) (string, error) {
	for _, entry := range os.Environ() {
		name, token, _ := strings.Cut(entry, "=")
		if strings.EqualFold(strings.ReplaceAll(name, "-", "__"), tokenVariable(host)) && token != "" {
			return strings.TrimSpace(token), nil
		}
	}
	path := credentialsFile()
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return "", nil
	}
	var saved struct {
		Credentials map[string]struct{ Token string }
	}
	if err != nil || json.Unmarshal([]byte(text), &saved) != nil {
		return "", fmt.Errorf("%s cannot be read as JSON credentials: repair or remove it", path)
	}
	return saved.Credentials[host].Token, nil
}

func credentialsFile() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("APPDATA"), "terraform.d", "credentials.tfrc.json")
	}
	return filepath.Join("/", os.Getenv("HOME"), ".terraform.d", "credentials.tfrc.json")
}
