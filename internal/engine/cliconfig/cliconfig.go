// Package cliconfig reads the engine's CLI configuration, so that our own requests use the same
// credentials, hosts and mirrors as the engine's.
package cliconfig

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"
	"github.com/hashicorp/hcl/hcl/parser"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// Config is the merged configuration.
type Config struct {
	// Env is the engine's, which has settings too.
	Env environ.Vars
	// PluginCache is the user's own plugin cache, or "".
	PluginCache string
	// PluginDirs are those given to UsePluginDirs.
	PluginDirs []string
	// DevOverrides holds the folder of each provider that the user builds themselves.
	DevOverrides map[addr.Provider]string

	tofu     bool
	tokens   map[string]string
	services map[string]map[string]string
	helper   []string // a credentials helper's name and arguments
	methods  []Method
	explicit bool // there is a provider_installation block

	asking sync.Mutex
	helped map[string]helperAnswer
}

// Load reads the files that the engine would read.
func Load(tofu bool, env environ.Vars) (*Config, error) {
	c := &Config{
		DevOverrides: map[addr.Provider]string{}, Env: env, tofu: tofu,
		tokens: map[string]string{}, helped: map[string]helperAnswer{}, services: map[string]map[string]string{},
	}
	for _, path := range c.files() {
		if err := c.read(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	c.PluginCache = cmp.Or(c.Env.Get("TF_PLUGIN_CACHE_DIR"), c.PluginCache)
	return c, nil
}

func (c *Config) files() []string {
	if path := cmp.Or(c.Env.Get("TF_CLI_CONFIG_FILE"), c.Env.Get("TERRAFORM_CONFIG")); path != "" {
		return []string{path}
	}
	home := c.Env.Get("HOME")
	main := filepath.Join(home, ".terraformrc")
	tofurc := filepath.Join(home, ".tofurc")
	if runtime.GOOS == "windows" {
		main = filepath.Join(c.Env.Get("APPDATA"), "terraform.rc")
		tofurc = filepath.Join(c.Env.Get("APPDATA"), "tofu.rc")
	}
	if xdg := c.xdgDir(); c.tofu && fsutil.Exists(tofurc) {
		main = tofurc
	} else if xdg != "" && !fsutil.Exists(main) {
		main = filepath.Join(xdg, "tofurc")
	}
	files := []string{main}
	for _, name := range fsutil.Glob(c.dir(), "*.tfrc*") {
		if strings.HasSuffix(name, ".tfrc") || strings.HasSuffix(name, ".tfrc.json") {
			files = append(files, filepath.Join(c.dir(), name))
		}
	}
	return files
}

// dir holds credentials.tfrc.json and further configuration files.
func (c *Config) dir() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(c.Env.Get("APPDATA"), "terraform.d")
	}
	home := c.Env.Get("HOME")
	dir := filepath.Join(home, ".terraform.d")
	if xdg := c.xdgDir(); xdg != "" && !fsutil.Exists(dir) {
		return xdg
	}
	return dir
}

func (c *Config) xdgDir() string {
	if base := c.Env.Get("XDG_CONFIG_HOME"); c.tofu && base != "" {
		return filepath.Join(base, "opentofu")
	}
	return ""
}

// file is the part of a configuration file that needs no ordering. The format is HCL 1, unlike .tf files.
type file struct {
	PluginCache string `hcl:"plugin_cache_dir"`
	Credentials map[string]struct {
		Token string `hcl:"token"`
	} `hcl:"credentials"`
	Helpers map[string]struct {
		Args []string `hcl:"args"`
	} `hcl:"credentials_helper"`
}

func (c *Config) read(path string) error {
	if path == os.DevNull {
		return nil
	}
	data, err := textfile.Read(path, path, textfile.MaxSettings)
	if err != nil {
		return err
	}
	if data, err = textfile.Decode(path, data); err != nil {
		return err
	}
	if err := textfile.CheckLineEnds(path, data); err != nil {
		return err
	}
	f, err := c.parse(data)
	if err != nil {
		// The parser's message could quote a token.
		line := 0
		if positioned, ok := errors.AsType[*parser.PosError](err); ok {
			line = positioned.Pos.Line
		}
		return diag.Errorf(diag.At(path, line), "is not a valid CLI configuration").WithFix("run the engine's `version` command to see why")
	}
	c.PluginCache = cmp.Or(c.PluginCache, os.Expand(f.PluginCache, c.Env.Get))
	for host, credentials := range f.Credentials {
		c.tokens[normalHost(host)] = credentials.Token
	}
	for name, helper := range f.Helpers {
		c.helper = append([]string{name}, helper.Args...)
	}
	return nil
}

func (c *Config) parse(text []byte) (f file, err error) {
	defer func() {
		if recover() != nil { // HCL 1 panics on some literals that its own parser has let through
			err = errors.New("a malformed literal")
		}
	}()
	root, err := hcl.ParseBytes(text)
	if err != nil {
		return f, err
	}
	if err := hcl.DecodeObject(&f, root); err != nil {
		return f, err
	}
	return f, c.readBlocks(root)
}

func (c *Config) readBlocks(root *ast.File) error {
	top, ok := root.Node.(*ast.ObjectList)
	if !ok {
		return errors.New("not an object")
	}
	var err error
	eachBlock(top.Filter("host"), func(host string, rest *ast.ObjectList) {
		services := map[string]string{}
		eachString(rest.Filter("services"), func(id, url string) { services[id] = url })
		c.services[normalHost(host)] = services
	})
	installation := top.Filter("provider_installation")
	c.explicit = c.explicit || len(installation.Items) > 0
	eachBlock(installation, func(kind string, body *ast.ObjectList) {
		if kind == "dev_overrides" {
			eachString(body, c.addDevOverride)
			return
		}
		method := Method{Kind: kind}
		if err == nil {
			err = hcl.DecodeObject(&method, body)
		}
		c.methods = append(c.methods, method)
	})
	return err
}

func (c *Config) addDevOverride(source, dir string) {
	if p, err := addr.ParseProvider(source); err == nil {
		c.DevOverrides[p.On(c.DefaultHost())] = dir
	}
}

// eachString visits the keys that hold one.
func eachString(list *ast.ObjectList, visit func(key, text string)) {
	eachBlock(list, func(key string, value *ast.ObjectList) {
		var text string
		if len(value.Items) == 1 && hcl.DecodeObject(&text, value.Items[0].Val) == nil {
			visit(key, text)
		}
	})
}

// eachBlock visits the next level of keys, whether they are written as labels or as a nested object.
func eachBlock(list *ast.ObjectList, visit func(key string, rest *ast.ObjectList)) {
	for _, item := range list.Items {
		object, isObject := item.Val.(*ast.ObjectType)
		if len(item.Keys) == 0 {
			if isObject {
				eachBlock(object.List, visit)
			}
			continue
		}
		key, _ := item.Keys[0].Token.Value().(string)
		if isObject && len(item.Keys) == 1 {
			visit(key, object.List)
		} else {
			visit(key, &ast.ObjectList{Items: []*ast.ObjectItem{{Keys: item.Keys[1:], Val: item.Val}}})
		}
	}
}

// Services returns the service URLs of a host block, which replace discovery for that host.
func (c *Config) Services(host string) (map[string]string, bool) {
	services, ok := c.services[normalHost(host)]
	return services, ok
}
