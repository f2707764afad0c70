package forgetest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"attune.io/attune/test/relay"
	"attune.io/attune/test/sandbox/process"
	"attune.io/attune/test/sandbox/programs"
)

const giteaUser = "acme"

// Gitea's own switch for root is set, because CI containers often are root.
const giteaConfig = `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
DEFAULT_GIT_TREES_PER_PAGE = 3
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`

// giteaServer is the real Gitea that running tests share.
type giteaServer struct {
	process      *process.Process
	dir, token   string
	url          *url.URL
	proxy        http.Handler
	repositories atomic.Int32
	err          error
}

var shared struct {
	sync.Mutex
	server *giteaServer
	users  int
}

// useGitea returns the server, which runs for as long as some test uses it.
func useGitea(t testing.TB) *giteaServer {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	t.Cleanup(func() {
		shared.Lock()
		defer shared.Unlock()
		if shared.users--; shared.users == 0 {
			shared.server.process.Kill()
			_ = os.RemoveAll(shared.server.dir)
		}
	})
	if shared.users++; shared.users == 1 {
		shared.server = &giteaServer{}
		shared.server.err = shared.server.start()
	}
	if shared.server.err != nil {
		t.Fatal(shared.server.err)
	}
	return shared.server
}

func (s *giteaServer) start() error {
	ctx := context.Background()
	program, err := programs.Path(ctx, programs.Gitea)
	if err != nil {
		return err
	}
	address, err := process.ReserveAddress()
	if err != nil {
		return err
	}
	if s.dir, err = process.TempDir(); err != nil {
		return err
	}
	config := filepath.Join(s.dir, "app.ini")
	if err := os.WriteFile(config, fmt.Appendf(nil, giteaConfig, s.dir, address.Port()), 0o600); err != nil {
		return err
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, program, append(args, "--config", config)...)
		cmd.Dir, cmd.Env = s.dir, s.environment()
		return cmd
	}
	if s.process, err = process.Start(command("web"), filepath.Join(s.dir, "gitea.log")); err != nil {
		return err
	}
	s.url = &url.URL{Scheme: "http", Host: address.String()}
	s.proxy = relay.To(s.url)
	if err := s.process.WaitReady(ctx, http.DefaultClient, s.url.String()+"/api/healthz"); err != nil {
		return err
	}
	out, err := command("admin", "user", "create", "--username", giteaUser, "--email", "acme@example.com", "--random-password",
		"--must-change-password=false", "--access-token", "--access-token-scopes", "write:repository,write:issue,write:user").CombinedOutput()
	_, after, found := strings.Cut(string(out), "successfully created... ")
	if err != nil || !found {
		return errors.Join(err, fmt.Errorf("create a Gitea user: %s", out))
	}
	s.token = strings.Fields(after)[0]
	return nil
}

func (s *giteaServer) environment() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "GIT_CONFIG_NOSYSTEM=1"}
}

// giteaRepository is a person who uses git and Gitea's API.
type giteaRepository struct {
	t      testing.TB
	server *giteaServer
	name   string
	clone  string
}

func newGiteaRepository(t testing.TB, files Files) *giteaRepository {
	t.Helper()
	server := useGitea(t)
	name := fmt.Sprintf("manifests-%d", server.repositories.Add(1))
	g := &giteaRepository{t: t, server: server, name: giteaUser + "/" + name, clone: t.TempDir()}
	g.call(http.MethodPost, "/user/repos", object{"name": name, "private": true, "default_branch": "main"})
	g.git("init", "--initial-branch=main")
	g.git("remote", "add", "origin", fmt.Sprintf("http://%s:%s@%s/%s.git", giteaUser, g.server.token, g.server.url.Host, g.name))
	g.write(files)
	g.git("commit", "--message=Start")
	g.git("push", "origin", "main")
	g.call(http.MethodGet, "/repos/"+g.name+"/pulls", nil)
	return g
}

// call repeats until Gitea agrees, as it takes in pushes and checks merges in the background.
func (g *giteaRepository) call(method, path string, body object) {
	g.t.Helper()
	payload, _ := json.Marshal(body) // maps of strings and booleans
	for deadline := time.Now().Add(2 * time.Minute); ; <-time.After(100 * time.Millisecond) {
		request, err := http.NewRequestWithContext(g.t.Context(), method, g.server.url.String()+"/api/v1"+path, bytes.NewReader(payload))
		if err != nil {
			g.t.Fatal(err)
		}
		request.Header = http.Header{"Authorization": {"token " + g.server.token}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			g.t.Fatal(err)
		}
		answer, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if response.StatusCode < http.StatusMultipleChoices {
			return
		}
		if time.Now().After(deadline) {
			g.t.Fatalf("%s %s: %s %s\n%s", method, path, response.Status, answer, g.server.process.LogTail())
		}
	}
}

func (g *giteaRepository) git(args ...string) {
	g.t.Helper()
	cmd := exec.CommandContext(g.t.Context(), "git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = g.clone, g.server.environment()
	if out, err := cmd.CombinedOutput(); err != nil {
		g.t.Fatalf("git %s: %v\n%s", args[0], err, out)
	}
}

func (g *giteaRepository) write(files Files) {
	g.t.Helper()
	for name, content := range files {
		name = filepath.Join(g.clone, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			g.t.Fatal(err)
		}
	}
	g.git("add", "--all")
}

func (g *giteaRepository) switchTo(branch string) {
	g.git("fetch", "origin", branch)
	g.git("checkout", "--detach", "FETCH_HEAD")
}

func (g *giteaRepository) commit(branch string, files Files, flags ...string) {
	g.switchTo(branch)
	g.write(files)
	g.git(append([]string{"commit"}, flags...)...)
	g.git("push", "--force", "origin", "HEAD:refs/heads/"+branch)
}

func (g *giteaRepository) Commit(branch string, files Files) {
	g.commit(branch, files, "--message=By a person")
}

func (g *giteaRepository) Amend(branch string, files Files) {
	g.commit(branch, files, "--amend", "--no-edit")
}

func (g *giteaRepository) Checkout(branch string) Files {
	g.switchTo(branch)
	files, clone := Files{}, os.DirFS(g.clone)
	err := fs.WalkDir(clone, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(clone, name)
		files[name] = string(content)
		return err
	})
	if err != nil {
		g.t.Fatal(err)
	}
	return files
}

func (g *giteaRepository) Merge(number int64) {
	g.call(http.MethodPost, fmt.Sprintf("/repos/%s/pulls/%d/merge", g.name, number), object{"Do": "squash"})
}

func (g *giteaRepository) Close(number int64) {
	g.call(http.MethodPatch, fmt.Sprintf("/repos/%s/pulls/%d", g.name, number), object{"state": "closed"})
}

func (g *giteaRepository) DeleteBranch(branch string) {
	g.call(http.MethodDelete, "/repos/"+g.name+"/branches/"+branch, nil)
}
