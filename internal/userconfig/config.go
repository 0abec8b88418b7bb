// Package userconfig reads the user's own settings and chooses the judge from them.
// Nothing here comes from a project: the agent under review can edit those files.
package userconfig

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/jsonarg"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	codeConfig     = "ERR_USER_CONFIG"
	maxConfigBytes = 64 << 10
	maxSeconds     = 24 * 60 * 60
)

// Config is the user's config file. It never holds a key.
type Config struct {
	Judge  string `json:"judge,omitempty"`
	Model  string `json:"model,omitempty"`
	URL    string `json:"url,omitempty"`
	Budget Budget `json:"budget,omitzero"`
}

// Budget bounds one model context. A zero field means the default.
type Budget struct {
	// Turns counts tool calls.
	Turns   int `json:"turns,omitempty"`
	Tokens  int `json:"tokens,omitempty"`
	Seconds int `json:"seconds,omitempty"`
}

// Path is where the config file is, or would be.
func Path() (string, error) {
	dir, err := project.UserDir()
	return filepath.Join(dir, "config.json"), err
}

// Load reads the config file. Without one, the config is empty.
func Load() (Config, error) {
	path, err := Path()
	if err != nil {
		return Config{}, err
	}
	text, err := textfile.Read(path, maxConfigBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return Config{}, nil
	}
	var config Config
	if err == nil {
		config, err = parse(path, text)
	}
	if err != nil {
		return Config{}, fault.New(codeConfig, "%w", err).WithFix("correct or remove that file")
	}
	return config, nil
}

func parse(path string, text []byte) (config Config, err error) {
	if err := jsonarg.Text(text).Decode(path, &config); err != nil {
		return Config{}, err
	}
	if b := config.Budget; min(b.Turns, b.Tokens, b.Seconds) < 0 || b.Seconds > maxSeconds {
		return Config{}, fault.New(codeConfig, "%s: a budget cannot be negative, or longer than %d seconds", path, maxSeconds)
	}
	config.Judge, err = judgeName(config.Judge, path)
	return config, err
}

// Save replaces the config file.
func Save(config Config) error {
	path, err := Path()
	if err != nil {
		return err
	}
	return diskfile.WriteJSON(path, config)
}
