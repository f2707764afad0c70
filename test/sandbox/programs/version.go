package programs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

var errVersion = errors.New("unusable version")

type version struct{ major, minor int }

func (v version) String() string { return fmt.Sprintf("%d.%d", v.major, v.minor) }

func (v version) less(other version) bool {
	return v.major < other.major || v.major == other.major && v.minor < other.minor
}

// versionPattern skips the "go1.26.2" that some programs print before their own version.
var versionPattern = regexp.MustCompile(`(?:\b|v)(\d{1,4})\.(\d{1,4})\.\d+`)

// wanted describes the usable versions for a message.
func (r recipe) wanted() string {
	if r.before == (version{}) {
		return fmt.Sprintf("%s or later", r.oldest)
	}
	return fmt.Sprintf("%s or later, before %s", r.oldest, r.before)
}

// check runs the executable and says why it is not usable, if it is not.
func (r recipe) check(ctx context.Context, executable string) error {
	cmd := exec.CommandContext(ctx, executable, r.versionArgs...)
	// Some kubectl wrappers call the current cluster even for a client version.
	cmd.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s does not run: %w: %s", executable, err, strings.TrimSpace(string(output)))
	}
	match := versionPattern.FindSubmatch(output)
	if match == nil && r.mayHideVersion {
		return nil
	}
	if match == nil {
		return fmt.Errorf("%w: %s prints none", errVersion, executable)
	}
	var found version
	found.major, _ = strconv.Atoi(string(match[1]))
	found.minor, _ = strconv.Atoi(string(match[2]))
	if found.less(r.oldest) || r.before != (version{}) && !found.less(r.before) {
		return fmt.Errorf("%w: %s is %s", errVersion, executable, match[0])
	}
	return nil
}
