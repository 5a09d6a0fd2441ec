package testenv

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Postgres is a real server on loopback, which trusts every client.
type Postgres struct {
	t         testing.TB
	bin, port string
}

// StartPostgres starts one.
func StartPostgres(t testing.TB) *Postgres {
	NeedsTools(t)
	// Not t.TempDir, which the server's own user could not enter.
	dir, err := os.MkdirTemp("", "tfsynth-postgres")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	p := &Postgres{t: t, bin: Tool("postgres", "bin")}
	_, p.port, _ = net.SplitHostPort(freeAddress(t))
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(p.bin, name), args...)
		cmd.Env = []string{"LC_ALL=C", "TZ=GMT"}
		must(t, unprivileged(cmd, dir))
		return cmd
	}
	if command("postgres", "--version").Run() != nil {
		// That user cannot reach the repository either.
		must(t, exec.Command("cp", "-R", Tool("postgres"), dir).Run())
		must(t, exec.Command("chmod", "-R", "a+rX", dir).Run())
		p.bin = filepath.Join(dir, "postgres", "bin")
	}
	if out, err := command("initdb", "-A", "trust", "-N", "-U", "postgres", "-D", "data").CombinedOutput(); err != nil {
		t.Fatalf("initdb, which `make test` installs: %v\n%s", err, out)
	}
	serve(t, command("postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", p.port, "-k", dir), func() bool {
		_, err := p.query("postgres", "select 1")
		return err == nil
	})
	return p
}

func (p *Postgres) query(database, sql string) ([]byte, error) {
	cmd := exec.Command(filepath.Join(p.bin, "psql"), "-XAt", "-h", "127.0.0.1", "-p", p.port, "-U", "postgres", "-d", database, "-c", sql)
	cmd.Env = []string{}
	return cmd.CombinedOutput()
}

// ask is query for one that must succeed.
func (p *Postgres) ask(database, sql string) []byte {
	out, err := p.query(database, sql)
	if err != nil {
		p.t.Errorf("%v: %s", err, out)
		return nil
	}
	return out
}

// Backend creates a database, and returns the place in it.
func (p *Postgres) Backend(database string) Backend {
	p.ask("postgres", "create database "+database)
	settings := map[string]any{"conn_str": fmt.Sprintf("postgres://postgres:hunter2@127.0.0.1:%s/%s?sslmode=disable", p.port, database)}
	return Backend{Type: "pg", Settings: settings, Read: func(workspace string) []byte {

		const table = "terraform_remote_state.states"
		if string(p.ask(database, "select to_regclass('"+table+"') is not null")) != "t\n" {
			return nil // no engine has used the database yet
		}
		return p.ask(database, "select data from "+table+" where name = '"+workspace+"'")
	}}
}
