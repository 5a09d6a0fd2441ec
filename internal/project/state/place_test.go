package state

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// backendOf reads `TYPE {SETTINGS} NAME=VALUE...`, where the last are the environment.
func backendOf(text string) (Backend, Surroundings) {
	start := strings.Index(text, "{")
	end := strings.LastIndex(text, "}") + 1
	env := map[string]string{}
	for variable := range strings.FieldsSeq(text[end:]) {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	around := Surroundings{Project: "/p", Folder: "/p/out/stacks/web", Getenv: func(name string) string { return env[name] }}
	return Backend{Type: strings.TrimSpace(text[:start]), Config: jsondoc.FromValid([]byte(text[start:end]))}, around
}

func placeOf(text string) Place {
	b, around := backendOf(text)
	return b.Place(around)
}

func TestWhatDecidesALocation(t *testing.T) {
	const (
		same      = "same"
		different = "different"
		unknown   = "unknown"
		// Only the default workspace is the same, or only the named ones are.
		byDefault, ifNamed = "same by default", "same if named"
	)
	for _, c := range [][3]string{
		{`{}`, `local {"path": "terraform.tfstate"}`, same},
		{`local {"path": "/p/a"}`, `local {"path": "${path.module}/../../../a"}`, same},
		{`local {"path": "a"}`, `local {"path": "b"}`, ifNamed},
		{`local {}`, `local {"workspace_dir": "w"}`, byDefault},
		{
			`s3 {"bucket": "b", "key": "k", "region": "eu-west-1", "profile": "x"}`,
			`s3 {"bucket": "b", "key": "k", "secret_key": "s"}`,
			same,
		},
		{`s3 {"bucket": "b", "key": "k"}`, `s3 {"bucket": "b", "key": "k", "workspace_key_prefix": "env:"}`, same},
		{`s3 {"bucket": "b", "key": "k"}`, `s3 {"bucket": "b", "key": "k", "workspace_key_prefix": "w"}`, byDefault},
		{`s3 {"bucket": "b", "key": "k"}`, `s3 {"bucket": "b", "key": "k", "region": "cn-north-1"}`, different},
		{`s3 {"bucket": "b", "key": "k"}`, `s3 {"bucket": "b", "key": "k"} AWS_ENDPOINT_URL=http://m:9000`, different},
		{
			`s3 {"bucket": "b", "key": "k", "endpoint": "http://M:9000/"} AWS_ENDPOINT_URL=x`,
			`s3 {"bucket": "b", "key": "k", "endpoints": {"s3": "http://m:9000"}}`,
			same,
		},
		{`s3 {"bucket": "b", "key": "k"}`, `s3 {"key": "k"}`, unknown},
		{`s3 {"key": "k"}`, `s3 {"key": "k"}`, unknown},
		{`s3 {"key": "a"}`, `s3 {"key": "b"}`, different},
		{`s3 {"bucket": "b", "key": "net/${each.key}"}`, `s3 {"bucket": "b", "key": "net/a"}`, unknown},
		{`s3 {"bucket": "b", "key": "net/${each.key}"}`, `s3 {"bucket": "b", "key": "app/a"}`, different},
		{`http {"address": "https://u:p@H:443/s?b=1&a=2&token=x"}`, `http {"password": "q"} TF_HTTP_ADDRESS=https://h/s?a=2&b=1`, same},
		{`http {"address": "https://h/s?name=a"}`, `http {"address": "https://h/s?name=b"}`, different},
		{`http {"address": "https://h/s?key=a"}`, `http {"address": "https://h/s?key=b"}`, different},
		{`http {"address": "https://h/s?secret_name=a"}`, `http {"address": "https://h/s?secret_name=b"}`, different},
		{`s3 {"bucket": "b", "key": "k"}`, `s3 {"bucket": "b", "key": "k", "workspace_key_prefix": ""}`, byDefault},
		{`http {}`, `http {"address": "https://h/s"}`, unknown},
		{
			`pg {"conn_str": "postgres://a:b@db/one?sslmode=disable"}`,
			`pg {"conn_str": "host=db port=5432 dbname='one' password='a b'"}`,
			same,
		},
		{`pg {"conn_str": "postgres://db/one"}`, `pg {} PGHOST=db PGUSER=one`, same},
		{`pg {"conn_str": "postgres://db/one"}`, `pg {} PG_CONN_STR=postgres://db/two`, different},
		{`pg {"conn_str": "postgres://db/one"}`, `pg {"conn_str": "postgres://db/one?port=5433"}`, different},
		{`pg {"conn_str": "postgres://db/one"}`, `pg {"conn_str": "postgres://db/one"} PG_SCHEMA_NAME=s`, different},
		{`pg {"conn_str": "postgres://db/one"}`, `pg {"conn_str": "postgres://db/one", "table_name": "t"}`, different},
		{`gcs {"bucket": "b", "prefix": "/a/", "credentials": "x"}`, `gcs {"bucket": "b", "prefix": "a"}`, same},
		{`gcs {"bucket": "b"}`, `gcs {"bucket": "b"} GOOGLE_STORAGE_CUSTOM_ENDPOINT=https://g`, different},
		{`azurerm {"storage_account_name": "a", "container_name": "c", "key": "k", "resource_group_name": "g"}`,
			`azurerm {"storage_account_name": "a", "container_name": "c", "key": "k", "environment": "public"}`, same},
		{`azurerm {"storage_account_name": "a", "container_name": "c", "key": "k"}`,
			`azurerm {"storage_account_name": "a", "container_name": "c", "key": "k"} ARM_ENVIRONMENT=china`, different},
		{`consul {"path": "a", "access_token": "x"}`, `consul {"path": "a", "address": "localhost:8500"}`, same},
		{`consul {"path": "a"}`, `consul {"path": "a", "datacenter": "d"}`, different},
		{`kubernetes {"secret_suffix": "a", "token": "x"}`, `kubernetes {"secret_suffix": "a", "namespace": "default"}`, same},
		{`kubernetes {"secret_suffix": "a", "config_context": "dev"}`, `kubernetes {"secret_suffix": "a"} KUBE_CTX=prod`, different},
		{`cos {"bucket": "b", "region": "r"}`, `cos {"bucket": "b", "key": "terraform.tfstate"} TENCENTCLOUD_REGION=r`, same},
		{`oss {"bucket": "b"}`, `oss {"bucket": "b", "prefix": "p"}`, different},
		{`oci {"bucket": "b", "namespace": "n"}`, `oci {"bucket": "b", "namespace": "n", "workspace_key_prefix": "w"}`, byDefault},
		{
			`cloud {"workspaces": {"name": "w"}} TF_CLOUD_ORGANIZATION=o`,
			`remote {"hostname": "app.terraform.io", "organization": "o", "workspaces": [{"name": "w"}]}`,
			same,
		},
		{
			`cloud {"organization": "o", "workspaces": {"name": "w"}}`,
			`cloud {"organization": "o", "workspaces": {"name": "w"}} TF_CLOUD_HOSTNAME=h`,
			different,
		},
		{`future {"where": "a", "password": "x"}`, `future {"where": "a", "password": "y"}`, same},
		{`future {"where": "a"}`, `future {"where": "b"}`, different},
	} {
		compare := func(workspace string) string {
			switch a, b := placeOf(c[0]).In(workspace), placeOf(c[1]).In(workspace); {
			case a.Same(b):
				return same
			case a.MayBe(b):
				return unknown
			}
			return different
		}
		want := map[string][2]string{byDefault: {same, different}, ifNamed: {different, same}}[c[2]]
		if want[0] == "" {
			want = [2]string{c[2], c[2]}
		}
		if got := [2]string{compare(DefaultWorkspace), compare("blue")}; got != want {
			t.Errorf("%s\n%s\nare %v, want %v", c[0], c[1], got, want)
		}
	}
}

func TestWorkspacesAcrossSettings(t *testing.T) {
	for _, c := range [][3]string{
		{`s3 {"bucket": "b", "key": "k"}`, "blue", `s3 {"bucket": "b", "key": "env:/blue/k"}`},
		{`local {}`, "blue", `local {"path": "terraform.tfstate.d/blue/terraform.tfstate"}`},
		{
			`remote {"organization": "o", "workspaces": {"prefix": "web-"}}`,
			"blue",
			`cloud {"organization": "o", "workspaces": {"name": "web-blue"}}`,
		},
		{
			`cloud {"organization": "o", "workspaces": {"tags": ["a"]}}`,
			"blue",
			`remote {"organization": "o", "workspaces": {"name": "blue"}}`,
		},
	} {
		if !placeOf(c[0]).In(c[1]).Same(placeOf(c[2]).In(DefaultWorkspace)) {
			t.Errorf("workspace %s of %s is not %s", c[1], c[0], c[2])
		}
	}
}

func TestAPlaceHoldsNoSecret(t *testing.T) {
	for _, text := range []string{
		`http {"address": "https://u:p@SECRET@h/s?token=SECRET&key=SECRET", "lock_address": "https://u:SECRET@h/s", ` +
			`"password": "SECRET", "headers": {"X": "SECRET"}}`,
		`http {} TF_HTTP_ADDRESS=https://SECRET@h/s`,
		`pg {"conn_str": "postgres://u:SECRET@db/one?password=SECRET"}`,
		`pg {"conn_str": "postgres://u:SECRET/%@db/one"}`,
		`pg {"conn_str": "host=db password='SECRET SECRET'"}`,
		`pg {"conn_str": "host=${var.host} password=SECRET"}`,
		`s3 {"bucket": "b", "key": "k", "secret_key": "SECRET", "token": "SECRET", "assume_role": {"external_id": "SECRET"}}`,
		`future {"anything": "SECRET"}`,
	} {
		p := placeOf(text)
		stored, _ := json.Marshal(p)
		var read Place
		err := json.Unmarshal(stored, &read)
		if err != nil || read.Moved(p) || strings.Contains(string(stored)+p.In("blue").String(), "SECRET") {
			t.Errorf("%s is stored as %s", text, stored)
		}
	}
}

func TestReopen(t *testing.T) {
	for _, c := range []struct{ name, old, initialised, present, want string }{
		{
			"the folder's record",
			`http {"address": "https://a/1"}`,
			`http {"address": "https://a/1", "password": "old"}`,
			`http {"address": "https://b/1"}`,
			`{"address":"https://a/1","password":"old"}`,
		},
		{
			"credentials for the same server",
			`http {"address": "https://a/1"}`,
			`{}`,
			`http {"address": "https://a/2", "lock_address": "https://a/2", "password": "new"}`,
			`{"address":"https://a/1","password":"new"}`,
		},
		{
			"none for another server",
			`http {"address": "https://a/1"}`,
			`{}`,
			`http {"address": "https://b/1", "password": "new"}`,
			`{"address":"https://a/1"}`,
		},
		{
			"what the environment gave",
			`http {} TF_HTTP_ADDRESS=https://a/1`,
			`http {"password": "old"}`,
			`http {} TF_HTTP_ADDRESS=https://b/1`,
			`{"address":"https://a/1","password":"old"}`,
		},
		{"a value that is not kept", `http {"address": "https://a/1?key=k"}`, `{}`, `http {"address": "https://a/2"}`, ``},
		{"a setting that was never known", `s3 {"key": "k"}`, `{}`, `s3 {"bucket": "b", "key": "l"}`, ``},
		{
			"an environment that leads elsewhere",
			`s3 {"bucket": "b", "key": "k"}`,
			`{}`,
			`s3 {"bucket": "b", "key": "k"} AWS_ENDPOINT_URL=http://m`,
			``,
		},
	} {
		initialised, _ := backendOf(c.initialised)
		present, around := backendOf(c.present)
		got := ""
		if b, ok := placeOf(c.old).Reopen(Default, around, initialised, present); ok {
			got = string(b.Config.Compact())
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestWhichStacksAReadReaches(t *testing.T) {
	places := map[string]Place{}
	for name, text := range map[string]string{
		"one": `pg {"conn_str": "postgres://db/one"}`, "two": `pg {"conn_str": "postgres://db/two"}`, "by-env": `pg {"schema_name": "s"}`,
		"bucket": `s3 {"bucket": "b", "key": "k"}`, "file": `local {"path": "/p/f"}`, "reader": `local {"path": "/p/r"}`,
	} {
		places[name] = placeOf(text)
	}
	for _, c := range [][3]string{
		{`pg {"conn_str": "postgres://me@db/two"}`, "default", "two"},
		{`pg {"conn_str": "postgres://db/three"}`, "default", ""},
		{`pg {"conn_str": "${var.c}"}`, "default", ""},
		{`pg {"conn_str": "${var.c}", "schema_name": "s"}`, "default", "by-env"},
		{`s3 {"bucket": "b", "key": "k", "endpoints": {"s3": "http://m"}}`, "blue", "bucket"},
		{`local {"path": "/p/f"}`, "${terraform.workspace}", "file"},
		{`local {"path": "/p/r"}`, "default", ""},
	} {
		if got := strings.Join(NewIndex(places).Reached(Read{placeOf(c[0]), c[1]}, "reader"), " "); got != c[2] {
			t.Errorf("%s in %s reaches %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

// A link stands in for a disk that ignores case.
func TestLocalStatesAreToldApartAsTheDiskDoes(t *testing.T) {
	top := t.TempDir()
	around := Surroundings{Project: filepath.Join(top, "shop"), Folder: filepath.Join(top, "shop")}
	if err := os.Mkdir(around.Project, 0o777); err != nil {
		t.Fatal(err)
	}
	at := func(path string) Place {
		return Backend{Type: Local, Config: jsondoc.NewObject().Add("path", jsondoc.NewString(path))}.Place(around)
	}
	for range 2 {
		_, absent := os.Stat(filepath.Join(top, "SHOP"))
		upper, lower := at("Prod.tfstate"), at("prod.tfstate")
		recorded := Place{Type: Local, Settings: lower.Settings}
		found := []bool{
			upper.In(DefaultWorkspace).Same(recorded.In(DefaultWorkspace)),
			len(Clashes(map[string]Location{"a": upper.In(DefaultWorkspace), "b": lower.In(DefaultWorkspace)})) == 1,
			len(NewIndex(map[string]Place{"a": upper}).Reached(Read{lower, DefaultWorkspace}, "b")) == 1,
		}
		if slices.Contains(found, absent != nil) {
			t.Errorf("where SHOP is %v, they are the same: %v", absent, found)
		}
		_ = os.Symlink("shop", filepath.Join(top, "SHOP"))
	}
}

// A folder stands in for a file that the engine has locked.
func TestAStateThatCannotBeReadMayHoldAnything(t *testing.T) {
	project := t.TempDir()
	place := Implicit(project, "web").Place(Surroundings{Project: project})
	if place.MayUseProvider(project, "a/b/c") {
		t.Error("a state that does not exist has a provider")
	}
	if err := os.Mkdir(filepath.Join(project, "terraform.web.tfstate"), 0o777); err != nil {
		t.Fatal(err)
	}
	if !place.MayUseProvider(project, "a/b/c") || !place.HoldsAny(project) {
		t.Error("it counts as empty")
	}
}
