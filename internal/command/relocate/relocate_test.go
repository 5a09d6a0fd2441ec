package relocate

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
)

func TestRoot(t *testing.T) {
	const (
		local       = "locals {\n a = "
		data        = "data \"x_y\" \"a\" {\n filename = "
		resource    = "resource \"x_y\" \"a\" {\n input = "
		command     = "resource \"x_y\" \"a\" {\n provisioner \"local-exec\" {\n command = "
		remoteState = "data \"terraform_remote_state\" \"db\" {\n backend = \"local\"\n config = "
	)
	shop := stagetest.Files{"a.txt": "", "k/1": "", "out/stacks/web/own.txt": ""}.Write(t, filepath.Join(t.TempDir(), "shop"))
	for _, c := range []struct {
		start, value, want, said, problem string
		changes                           bool
	}{
		{start: local, value: `file("${path.module}/a.txt")`},
		{start: local, value: `file("../../../absent.txt")`, want: `file("../absent.txt")`},
		{start: local, value: `file("${path.module}/../../../k/${var.n}")`, want: `file("${path.module}/../k/${var.n}")`},
		{start: local, value: `"../../../a.txt"`, want: `"../a.txt"`},
		{start: local, value: `"../../../no/file.html"`},
		{start: local, value: `"${var.site}/../../../a.txt"`},
		{start: local, value: `fileset(format("%s/../../../k", path.module), "*")`, problem: "leads to k, and cannot be respelled"},
		{start: local, value: `fileset(".", "../../../k/*")`, problem: "leads to k, and cannot be respelled"},
		{start: local, value: `fileset(var.given, "*")`, problem: "leads to k, and cannot be respelled"},
		{start: data, value: `"${path.module}/../../../a.txt"`, want: `"${path.module}/../a.txt"`},
		{
			start: command,
			value: `"cat ../../../a.txt ${path.root}/../../../k; cd ../../.."`,
			want:  `"cat ../a.txt ${path.root}/../k; cd .."`,
		},
		{start: command, value: `"cd x && cat ../../../a.txt"`},
		{start: resource, value: `"${path.module}/../../../a.txt"`, want: `"${path.module}/../a.txt"`, changes: true},
		{start: resource, value: `filemd5("../../../a.txt")`, want: `filemd5("../a.txt")`},
		{start: resource, value: `"ex-${basename(path.cwd)}-${basename(abspath(path.module))}"`, want: `"ex-web-web"`},
		{start: resource, value: `path.cwd`, changes: true},
		{start: resource, value: `abspath("own.txt")`, changes: true},
		{start: resource, value: `abspath("../../../a.txt")`, want: `abspath("../a.txt")`},
		{start: resource, value: `"${path.module}/own.txt"`},
		{start: resource, value: `"SHOP/a.txt"`, want: `"${abspath("${path.module}/..")}/a.txt"`},
		{start: resource, value: `"SHOP/out/stacks/web/assets/x"`, want: `"${abspath(path.module)}/assets/x"`, changes: true},
		{start: local, value: `"SHOP2/a.txt"`},
		{start: "module \"m\" {\n source = ", value: `"../../../k"`},
		{start: "variable \"v\" {\n default = ", value: `"SHOP/a"`, problem: "absolute path"},
		{start: remoteState, value: `{ path = "SHOP/db.tfstate" }`, want: `{ path = "../db.tfstate" }`},
		{start: remoteState, value: `{ path = "../db/${var.env}.tfstate" }`, want: `{ path = "../out/stacks/db/${var.env}.tfstate" }`},
		{start: remoteState, value: `{ path = "/mnt/team/db.tfstate" }`},
		{start: remoteState, value: `{ path = var.path }`, said: "computed path"},
	} {
		t.Run(c.value, func(t *testing.T) {
			text := strings.ReplaceAll(c.start+c.value, "SHOP", shop) + strings.Repeat("\n}", strings.Count(c.start, "{"))
			blocks, err := config.NewReader(false, nil).File("main.tf", []byte(text+"\nvariable \"given\" {}\n"))
			stagetest.Mentions(t, err, "")
			var said, got string
			move := Move{From: shop + "/out/stacks/web", To: shop + "/hcl", Project: shop, HidesProject: true}
			move.Report = func(d *diag.Diagnostic) { said += d.Error() }
			given := func(string) []*expr.Node { return []*expr.Node{expr.String("../../../k")} }
			changed, err := move.Root(Root{Blocks: blocks, Inputs: trace.Inputs{Given: given}})
			stagetest.Mentions(t, err, c.problem)
			blocks[0].EachArgument(func(a *config.Argument) { got = strings.ReplaceAll(a.Value.Source(), shop, "SHOP") })
			if want := cmp.Or(c.want, c.value); got != want || (len(changed) > 0) != c.changes {
				t.Errorf("got %s and the changes %v, want %s", got, changed, want)
			}
			if (said == "") != (c.said == "") || !strings.Contains(said, c.said) {
				t.Errorf("it said %q, want %q", said, c.said)
			}
		})
	}
}

func TestTheProjectIsFoundUnderEitherSeparator(t *testing.T) {
	m := Move{Project: "/shop", From: "/shop/out/web", To: "/shop/export"}
	for text, want := range map[string]string{
		`\shop\out\web\assets\a`: `"${abspath(path.module)}\\assets\\a"`,
		`/shop/out/web/assets/a`: `"${abspath(path.module)}/assets/a"`,
		`cat \shop\a /shopping`:  `"cat ${abspath("${path.module}/..")}\\a /shopping"`,
	} {
		if got := m.withoutProject(expr.String(text)).Source(); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}
