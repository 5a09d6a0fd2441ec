package registry

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine/cliconfig"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/pinning"
)

// services is a host's discovery document.
type services struct {
	base *url.URL
	// configured says that the user's host block gave the URLs.
	configured bool
	Modules    string `json:"modules.v1"`
	Plugins    string `json:"providers.v1"`
}

func (c *Client) discover(ctx context.Context, host string) (services, error) {
	return askOnce(c, host, func() (services, error) {
		s := services{base: &url.URL{Scheme: "https", Host: host, Path: "/.well-known/terraform.json"}}
		if configured, ok := c.config.Services(host); ok {
			s.configured = true
			s.Modules = configured["modules.v1"]
			s.Plugins = configured["providers.v1"]
			return s, nil
		}
		var err error
		if s.base, err = c.getJSON(ctx, s.base, "", &s); errors.Is(err, errNotFound) {
			err = diag.Errorf("", "%s is not a registry: it answered 404 for /.well-known/terraform.json", host).
				WithFix("check the host in the source")
		}
		return s, err
	})
}

// list asks a host's service for PATH/versions.
func (c *Client) list(ctx context.Context, host, kind, path string, target any) error {
	s, err := c.discover(ctx, host)
	if err != nil {
		return err
	}
	service := map[string]string{"module": s.Modules, "provider": s.Plugins}[kind]
	base, err := s.base.Parse(service)
	if service == "" || err != nil || base.Scheme != "https" && base.Scheme != "http" {
		return diag.Errorf("", "%s offers no %s registry", host, kind).
			WithFix("check the host in the source, and its host block if it has one")
	}
	// The host's token follows its own discovery document over HTTPS, but not one that a redirect has led to.
	var owner string
	if s.configured || base.Scheme == "https" && s.base.Host == host {
		owner = host
	}
	if _, err = c.getJSON(ctx, base.JoinPath(path, "versions"), owner, target); errors.Is(err, errNotFound) {
		_, helperErr := c.config.Token(ctx, host)
		problem := diag.Errorf("", "%s has no %s %s (404 Not Found)", host, kind, path).
			WithFix("check the spelling; a private registry also answers so without a token in %s", cliconfig.TokenVariable(host))
		return notListed{errors.Join(problem, helperErr)}
	}
	return err
}

// notListed is a registry's 404 for a module or a provider.
type notListed struct{ error }

func (e notListed) Unwrap() error { return e.error }

// ModuleVersions lists a module's versions in ascending order.
func (c *Client) ModuleVersions(ctx context.Context, m addr.Module) ([]pinning.Version, error) {
	question := addr.Module{Host: m.Host, Package: m.Package}
	return askOnce(c, question, func() ([]pinning.Version, error) { return c.moduleVersions(ctx, m) })
}

func (c *Client) moduleVersions(ctx context.Context, m addr.Module) ([]pinning.Version, error) {
	var reply struct {
		Modules []struct{ Versions []struct{ Version string } }
	}
	host := cmp.Or(m.Host, c.config.DefaultHost())
	if err := c.list(ctx, host, "module", m.Package, &reply); err != nil {
		return nil, err
	}
	var versions []pinning.Version
	// By the protocol, only the first element is the module that was asked for.
	for _, module := range reply.Modules[:min(1, len(reply.Modules))] {
		for _, published := range module.Versions {
			if v, err := pinning.ParseVersion(published.Version); err == nil {
				versions = append(versions, v)
			}
		}
	}
	if len(versions) == 0 {
		return nil, diag.Errorf("", "%s lists no versions of %s", host, m.Package).WithFix("publish a version, or check the source")
	}
	slices.SortStableFunc(versions, pinning.Version.Compare)
	return slices.Compact(versions), nil
}

// ProviderVersion is a published version of a provider.
type ProviderVersion struct {
	Version pinning.Version
	// Here is false when the listing shows that there is no package for the platform.
	Here bool
	// FromRegistry says that the provider's own registry lists it, and not only a mirror.
	FromRegistry bool
}

// ProviderVersions lists, in ascending order, what the engine could install from all its installation methods.
func (c *Client) ProviderVersions(ctx context.Context, p addr.Provider, platform string) ([]ProviderVersion, error) {
	return askOnce(c, [2]any{p, platform}, func() ([]ProviderVersion, error) { return c.providerVersions(ctx, p, platform) })
}

func (c *Client) providerVersions(ctx context.Context, p addr.Provider, platform string) ([]ProviderVersion, error) {
	found := map[pinning.Version]ProviderVersion{}
	var failures []error
	for _, method := range c.config.Methods(p) {
		failures = append(failures, c.listMethod(ctx, method, p, func(text string, platforms []string) {
			if v, err := pinning.ParseVersion(text); err == nil {
				found[v] = ProviderVersion{
					Version:      v,
					Here:         found[v].Here || len(platforms) == 0 || slices.Contains(platforms, platform),
					FromRegistry: found[v].FromRegistry || method.Kind == cliconfig.Direct,
				}
			}
		}))
	}
	if len(found) > 0 {
		// The engines pass over a method that does not have the provider.
		failures = slices.DeleteFunc(failures, func(err error) bool { return errors.As(err, new(notListed)) })
	}
	// A partial list would make any claim about the oldest version false.
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	return slices.SortedFunc(maps.Values(found), func(a, b ProviderVersion) int { return a.Version.Compare(b.Version) }), nil
}

func (c *Client) listMethod(ctx context.Context, method cliconfig.Method, p addr.Provider, add func(string, []string)) error {
	switch method.Kind {
	case cliconfig.FilesystemMirror:
		for version, platforms := range method.Packages(p) {
			add(version, platforms)
		}
		return nil
	case cliconfig.NetworkMirror:
		var index struct{ Versions map[string]struct{} }
		base, err := url.Parse(method.URL)
		if err == nil {
			_, err = c.getJSON(ctx, base.JoinPath(p.String(), "index.json"), "", &index)
		}
		for version := range index.Versions {
			add(version, nil)
		}
		if errors.Is(err, errNotFound) {
			return nil
		}
		return err
	case cliconfig.Direct:
		var reply struct {
			Versions []struct {
				Version   string
				Platforms []struct{ OS, Arch string }
			}
		}
		err := c.list(ctx, p.Host, "provider", p.Namespace+"/"+p.Type, &reply)
		for _, published := range reply.Versions {
			var platforms []string
			for _, platform := range published.Platforms {
				platforms = append(platforms, platform.OS+"_"+platform.Arch)
			}
			add(published.Version, platforms)
		}
		return err
	}
	return diag.Errorf("", "cannot list the versions of %s in an %s", p, method.Kind).
		WithFix("use a filesystem or network mirror for this command")
}
