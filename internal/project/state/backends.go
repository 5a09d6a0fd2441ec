package state

import (
	"cmp"
	"path"
	"strings"
)

// kind describes one built-in backend. To add a backend, add it to kinds.
type kind struct {
	// deciding are the settings that say which object is meant.
	deciding []setting
	// reaching are settings that are no secrets and decide nothing, but help to open the backend again. So does every boolean.
	reaching string
	// structured are the settings that take a list or an object, which --backend-config spells in HCL.
	structured string
	// parting is the setting by which people usually give a stack another state on the same server.
	parting string
	// locate says where a workspace's state is.
	locate func(s settings, workspace string) address
}

// setting is a backend's argument, or NAME.MEMBER for one inside an object or a block.
type setting struct {
	name string
	// env lists the variables that stand in for it, the strongest first.
	env      string
	required bool
	// mayBeEmpty says that "" is a value, and does not stand for the default.
	mayBeEmpty bool
}

// address is a state's identity within a kind of backend, from the outside in.
type address struct{ server, container, object string }

var kinds = map[string]kind{
	Local: {
		parting:  "path",
		deciding: []setting{{name: "path"}, {name: WorkspaceDir}},
		locate: func(s settings, workspace string) address {
			return address{object: inWorkspace(workspace, s["path"], path.Join(s[WorkspaceDir], workspace, defaultFile))}
		},
	},
	"s3": {
		parting: "key",
		deciding: []setting{
			{name: "bucket", required: true}, {name: "key", required: true}, {name: "workspace_key_prefix", mayBeEmpty: true},
			{name: "endpoint"}, {name: "endpoints.s3", env: "AWS_ENDPOINT_URL_S3 AWS_S3_ENDPOINT AWS_ENDPOINT_URL"},
			{name: "region", env: "AWS_REGION AWS_DEFAULT_REGION"},
		},
		reaching: "profile dynamodb_table kms_key_id assume_role.role_arn",
		structured: "endpoints assume_role assume_role_with_web_identity allowed_account_ids forbidden_account_ids shared_config_files " +
			"shared_credentials_files state_tags lock_tags assume_role_policy_arns assume_role_tags assume_role_transitive_tag_keys",
		locate: func(s settings, workspace string) address {
			server := cmp.Or(serverOf(cmp.Or(s["endpoint"], s["endpoints.s3"])), awsPartition(s["region"]))
			if strings.HasSuffix(server, ".amazonaws.com") {
				server = awsPartition(s["region"])
			}
			return address{
				server:    server,
				container: s["bucket"],
				object:    inWorkspace(workspace, s["key"], path.Join(s.or("workspace_key_prefix", "env:"), workspace, s["key"])),
			}
		},
	},
	"gcs": {
		parting: "prefix",
		deciding: []setting{
			{name: "bucket", required: true}, {name: "prefix"}, {name: "universe_domain", env: "GOOGLE_BACKEND_UNIVERSE_DOMAIN"},
			{name: "storage_custom_endpoint", env: "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT GOOGLE_STORAGE_CUSTOM_ENDPOINT"},
		},
		reaching:   "impersonate_service_account kms_encryption_key",
		structured: "impersonate_service_account_delegates",
		locate: func(s settings, workspace string) address {
			server := cmp.Or(serverOf(s["storage_custom_endpoint"]), s.or("universe_domain", "googleapis.com"))
			return address{
				server:    server,
				container: s["bucket"],
				object:    path.Join(strings.TrimLeft(s["prefix"], "/"), workspace+".tfstate"),
			}
		},
	},
	"azurerm": {
		parting: "key",
		deciding: []setting{
			{name: "storage_account_name", required: true}, {name: "container_name", required: true}, {name: "key", required: true},
			{name: "environment", env: "ARM_ENVIRONMENT"}, {name: "metadata_host", env: "ARM_METADATA_HOSTNAME ARM_METADATA_HOST"},
		},
		reaching: "resource_group_name subscription_id tenant_id client_id",
		locate: func(s settings, workspace string) address {
			cloud := strings.ToLower(cmp.Or(s["metadata_host"], s["environment"], "public"))
			return address{
				server:    cloud,
				container: s["storage_account_name"] + "/" + s["container_name"],
				object:    inWorkspace(workspace, s["key"], s["key"]+"env:"+workspace),
			}
		},
	},
	HTTP: {
		parting:    "address",
		deciding:   []setting{{name: "address", env: "TF_HTTP_ADDRESS", required: true}},
		reaching:   "lock_address unlock_address update_method lock_method unlock_method",
		structured: "headers",
		locate: func(s settings, _ string) address {
			server, _, _ := strings.Cut(serverOf(s["address"]), "/")
			return address{server: server, object: normalURL(s["address"])}
		},
	},
	Postgres: {
		parting: "schema_name",
		deciding: []setting{
			{name: "conn_str", env: "PG_CONN_STR", required: true},
			{name: "schema_name", env: "PG_SCHEMA_NAME"},
			{name: "table_name", env: "PG_TABLE_NAME"},
		},
		locate: func(s settings, workspace string) address {
			return address{
				server:    databaseOf(s["conn_str"]),
				container: s.or("schema_name", "terraform_remote_state") + "." + s.or("table_name", "states"),
				object:    workspace,
			}
		},
	},
	"consul": {
		parting:  "path",
		deciding: []setting{{name: "address", env: "CONSUL_HTTP_ADDR"}, {name: "datacenter"}, {name: "path", required: true}},
		reaching: "scheme ca_file",
		locate: func(s settings, workspace string) address {
			return address{
				server:    serverOf(s.or("address", "127.0.0.1:8500")),
				container: s["datacenter"],
				object:    inWorkspace(workspace, s["path"], s["path"]+"-env:"+workspace),
			}
		},
	},
	"kubernetes": {
		parting: "secret_suffix",
		deciding: []setting{
			{name: "host", env: "KUBE_HOST"},
			{name: "config_path", env: "KUBE_CONFIG_PATH"},
			{name: "config_paths", env: "KUBE_CONFIG_PATHS"},
			{name: "config_context", env: "KUBE_CTX"},
			{name: "config_context_cluster", env: "KUBE_CTX_CLUSTER"},
			{name: "namespace", env: "KUBE_NAMESPACE"},
			{name: "secret_suffix", required: true},
		},
		structured: "labels config_paths",
		locate: func(s settings, workspace string) address {
			file := cmp.Or(s["config_path"], s["config_paths"])
			cluster := cmp.Or(serverOf(s["host"]), file+" "+cmp.Or(s["config_context_cluster"], s["config_context"]))
			return address{server: cluster, container: s.or("namespace", "default"), object: workspace + "-" + s["secret_suffix"]}
		},
	},
	"cos": {
		parting: "prefix",
		deciding: []setting{
			{name: "region", env: "TENCENTCLOUD_REGION"}, {name: "endpoint", env: "TENCENTCLOUD_ENDPOINT"},
			{name: "bucket", required: true}, {name: "prefix"}, {name: "key"},
		},
		reaching: "profile",
		locate: func(s settings, workspace string) address {
			object := path.Join(s["prefix"], inWorkspace(workspace, "", workspace), s.or("key", defaultFile))
			return address{server: cmp.Or(serverOf(s["endpoint"]), s["region"]), container: s["bucket"], object: object}
		},
	},
	"oss": {
		parting: "prefix",
		deciding: []setting{
			{name: "endpoint", env: "ALICLOUD_OSS_ENDPOINT ALIBABA_CLOUD_OSS_ENDPOINT OSS_ENDPOINT"},
			{name: "bucket", required: true},
			{name: "prefix"},
			{name: "key"},
		},
		reaching: "region profile tablestore_endpoint tablestore_table",
		locate: func(s settings, workspace string) address {
			prefix := strings.Trim(s.or("prefix", "env:"), "/")
			server := serverOf(s["endpoint"])
			if strings.HasSuffix(server, ".aliyuncs.com") {
				server = "" // a bucket's name is the same in every region
			}
			return address{
				server:    server,
				container: s["bucket"],
				object:    path.Join(prefix, inWorkspace(workspace, "", workspace), s.or("key", defaultFile)),
			}
		},
	},
	"oci": {
		parting: "key",
		deciding: []setting{
			{name: "region", env: "OCI_region region"}, {name: "namespace", required: true}, {name: "bucket", required: true},
			{name: "key"}, {name: "workspace_key_prefix"},
		},
		reaching: "config_file_profile",
		locate: func(s settings, workspace string) address {
			key := s.or("key", defaultFile)
			return address{
				server:    s["region"],
				container: s["namespace"] + "/" + s["bucket"],
				object:    inWorkspace(workspace, key, path.Join(s.or("workspace_key_prefix", "tf-state-env"), workspace, key)),
			}
		},
	},
	Remote: {
		deciding: []setting{
			{name: "hostname"},
			{name: "organization", required: true},
			{name: "workspaces.name"},
			{name: "workspaces.prefix"},
		},
		locate: locateRemote,
	},
	Cloud: {
		deciding: []setting{
			{name: "hostname", env: "TF_CLOUD_HOSTNAME"},
			{name: "organization", env: "TF_CLOUD_ORGANIZATION", required: true},
			{name: "workspaces.name"},
		},
		reaching: "workspaces.project",
		locate:   locateRemote,
	},
}

func locateRemote(s settings, workspace string) address {
	return address{
		server:    strings.ToLower(s.or("hostname", "app.terraform.io")),
		container: s["organization"],
		object:    s.or("workspaces.name", s["workspaces.prefix"]+workspace),
	}
}

func inWorkspace(workspace, ifDefault, ifNamed string) string {
	if workspace == DefaultWorkspace {
		return ifDefault
	}
	return ifNamed
}

// awsPartition is all that a region decides: within a partition, a bucket's name is the same everywhere.
func awsPartition(region string) string {
	for _, partition := range []string{"cn-", "us-gov-", "us-iso-", "us-isob-", "us-isof-", "eu-isoe-", "eusc-"} {
		if strings.HasPrefix(region, partition) {
			return "aws-" + partition
		}
	}
	return "aws"
}
