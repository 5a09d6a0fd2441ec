package tf

// Backend is where a stack keeps its state. Settings must be literals, and those left out can be given to init.
// A stack with none keeps terraform.STACK.tfstate beside cdktf.json.
type Backend interface {
	backend() (kind string, settings *expr)
}

// settingsBlock is one with a label in the terraform block.
type settingsBlock struct {
	kind     string
	settings *expr
	at       position
}

// SetBackend chooses the stack's backend. Stacks that refer to this one read its state from there.
func (s *Stack) SetBackend(b Backend) {
	s = s.orStray()
	at := here()
	if isNil(b) {
		s.app.problems.errorf(at, "the backend of stack %s is nil", s.name)
		return
	}
	kind, settings := b.backend()
	if !isIdentifier(kind) {
		s.app.problems.errorf(at, "%q is not a backend's type", kind)
	}
	s.app.locked(func() {
		if s.backend != nil {
			s.app.problems.errorf(at, "stack %s already has a backend, set at %s", s.name, s.backend.at)
		}
		s.backend = &settingsBlock{kind: kind, settings: settings, at: at}
	})
}

// LocalBackend keeps state in a file. Relative paths start in the stack's output folder.
type LocalBackend struct {
	Path         string `tf:"path"`
	WorkspaceDir string `tf:"workspace_dir"`
}

// S3Backend keeps state in Amazon S3. Here and below, Extra holds any further settings by their Terraform names.
type S3Backend struct {
	Bucket      string `tf:"bucket"`
	Key         string `tf:"key"`
	Region      string `tf:"region"`
	Encrypt     bool   `tf:"encrypt"`
	UseLockfile bool   `tf:"use_lockfile"`
	Extra       Body   `tf:",extra"`
}

// GCSBackend keeps state in Google Cloud Storage.
type GCSBackend struct {
	Bucket string `tf:"bucket"`
	Prefix string `tf:"prefix"`
	Extra  Body   `tf:",extra"`
}

// AzureRMBackend keeps state in Azure Blob Storage.
type AzureRMBackend struct {
	ResourceGroupName  string `tf:"resource_group_name"`
	StorageAccountName string `tf:"storage_account_name"`
	ContainerName      string `tf:"container_name"`
	Key                string `tf:"key"`
	Extra              Body   `tf:",extra"`
}

// HTTPBackend keeps state behind a REST endpoint.
type HTTPBackend struct {
	Address       string `tf:"address"`
	LockAddress   string `tf:"lock_address"`
	UnlockAddress string `tf:"unlock_address"`
	Extra         Body   `tf:",extra"`
}

// OtherBackend is any backend by its name.
type OtherBackend struct {
	Type string
	Args Body
}

// Cloud is the cloud block. Set either Workspace or Tags; other stacks can read this one only with Workspace.
type Cloud struct {
	Hostname, Organization, Project, Workspace string
	Tags                                       []string
}

func (b LocalBackend) backend() (string, *expr)   { return "local", encode(b) }
func (b S3Backend) backend() (string, *expr)      { return "s3", encode(b) }
func (b GCSBackend) backend() (string, *expr)     { return "gcs", encode(b) }
func (b AzureRMBackend) backend() (string, *expr) { return "azurerm", encode(b) }
func (b HTTPBackend) backend() (string, *expr)    { return "http", encode(b) }
func (b OtherBackend) backend() (string, *expr)   { return b.Type, encode(b.Args) }

func (b Cloud) backend() (string, *expr) {
	var tags *expr
	if len(b.Tags) > 0 {
		tags = encode(b.Tags)
	}
	workspaces := object([]string{"name", "project", "tags"}, optional(b.Workspace), optional(b.Project), tags)
	if len(workspaces.items) == 0 {
		workspaces = nil
	}
	return "cloud", object([]string{"hostname", "organization", "workspaces"}, optional(b.Hostname), optional(b.Organization), workspaces)
}

// optional treats "" as unset.
func optional(s string) *expr {
	if s == "" {
		return nil
	}
	return fromString(s)
}
