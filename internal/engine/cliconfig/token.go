package cliconfig

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	svchost "github.com/hashicorp/terraform-svchost"
	"github.com/hashicorp/terraform-svchost/auth"

	"github.com/tfsynth/tfsynth/internal/base/diag"
)

const tokenPrefix = "TF_TOKEN_"

// TokenVariable is the environment variable that holds a host's token.
func TokenVariable(host string) string {
	return tokenPrefix + strings.NewReplacer(".", "_", "-", "__").Replace(host)
}

// Token returns a host's token, or "": from the environment, then the configuration, then a credentials helper.
func (c *Config) Token(ctx context.Context, host string) (string, error) {
	host = normalHost(host)
	for _, variable := range slices.Backward(c.Env) {
		name, value, _ := strings.Cut(variable, "=")
		encoded, ok := strings.CutPrefix(name, tokenPrefix)
		if ok && normalHost(strings.NewReplacer("__", "-", "_", ".").Replace(encoded)) == host {
			return strings.TrimSpace(value), nil
		}
	}
	if token, ok := c.tokens[host]; ok || c.helper == nil {
		return token, nil
	}
	return c.askHelper(ctx, host)
}

// HasHelper reports whether a credentials helper is configured.
func (c *Config) HasHelper() bool { return c.helper != nil }

type helperAnswer struct {
	token string
	err   error
}

// askHelper runs the helper once for each host, one run at a time, since it may prompt.
func (c *Config) askHelper(ctx context.Context, host string) (string, error) {
	c.asking.Lock()
	defer c.asking.Unlock()
	program := c.helperProgram()
	if answer, asked := c.helped[host]; asked || program == "" {
		return answer.token, answer.err
	}
	answered := make(chan helperAnswer, 1)
	go func() { // the library takes no context
		var answer helperAnswer
		credentials, err := auth.HelperProgramCredentialsSource(program, c.helper[1:]...).ForHost(svchost.Hostname(host))
		if err != nil { // its text is what the helper printed, which may hold a token
			answer.err = diag.Errorf("", "the credentials helper %s gave no usable answer for %s", filepath.Base(program), host).
				WithFix("run `%s get %s` to see why", program, host)
		} else if credentials != nil {
			answer.token = credentials.Token()
		}
		answered <- answer
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case answer := <-answered:
		c.helped[host] = answer
		return answer.token, answer.err
	}
}

// helperProgram is the helper's absolute path, or "" if it is not installed.
func (c *Config) helperProgram() string {
	for _, folder := range []string{"", runtime.GOOS + "_" + runtime.GOARCH} {
		matches, _ := filepath.Glob(filepath.Join(c.dir(), "plugins", folder, "terraform-credentials-"+c.helper[0]+"*"))
		if len(matches) > 0 {
			program, _ := filepath.Abs(matches[0])
			return program
		}
	}
	return ""
}

func normalHost(host string) string {
	display := strings.ToLower(host)
	if strings.Contains(display, "xn--") {
		return display
	}
	if normal, err := svchost.ForComparison(display); err == nil {
		return normal.String()
	}
	return display
}
