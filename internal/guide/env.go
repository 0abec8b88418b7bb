package guide

import (
	"os"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// keptVariable matches what locates the user, a toolchain, its caches and the network. Whatever could steer a
// runner (PYTEST_ADDOPTS, NODE_OPTIONS, RUSTFLAGS) is not among them.
var keptVariable = lazyre.New(`(?i)^(?:PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TERM|XDG_\w+` +
	`|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|USERPROFILE|APPDATA|LOCALAPPDATA|PROGRAM\w+` +
	`|GO(?:ROOT|PATH|CACHE|MODCACHE|PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|TOOLCHAIN)|GO_TELEMETRY\w*|CGO_ENABLED|CC|CXX|SDKROOT` +
	`|(?:CARGO|RUSTUP|JAVA|MAVEN|GRADLE_USER|VOLTA|PNPM|COREPACK)_HOME|RUSTUP_TOOLCHAIN|DOTNET_ROOT|PYENV_\w+|ASDF_\w+|NVM_DIR` +
	`|VIRTUAL_ENV|CONDA_PREFIX|PYTHONPATH|NODE_PATH|NPM_CONFIG_(?:REGISTRY|CACHE)|PIP_(?:INDEX_URL|CERT)` +
	`|(?:HTTPS?|NO|ALL)_PROXY|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|\w+_CA_BUNDLE)=`)

// clearedEnv is the environment of a check.
func clearedEnv() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !keptVariable().MatchString(entry) })
	if flags := goBuildFlags(os.Getenv("GOFLAGS")); flags != "" {
		env = append(env, "GOFLAGS="+flags)
	}
	return append(env, "CI=1", "NO_COLOR=1", "PYTHONDONTWRITEBYTECODE=1")
}

// goBuildFlags keeps those of GOFLAGS that cannot choose which tests run.
func goBuildFlags(flags string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(flags), func(flag string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		return !slices.Contains([]string{"mod", "modcacherw", "buildvcs", "trimpath", "vet", "p"}, name)
	}), " ")
}
