"""A module for callers who write HCL. CDKTF would pin google to the release of its bindings, and so pin every caller too."""

from cdktf import App, TerraformOutput, TerraformStack, TerraformVariable
from constructs import Construct
from imports.google.provider import GoogleProvider
from imports.google.storage_bucket import StorageBucket


class Bucket(TerraformStack):
    def __init__(self, scope: Construct, name: str) -> None:
        super().__init__(scope, name)
        GoogleProvider(self, "google")
        bucket_name = TerraformVariable(self, "name", type="string")
        bucket = StorageBucket(self, "bucket", name=bucket_name.string_value, location="EU", versioning={"enabled": True})
        TerraformOutput(self, "url", value=bucket.url)


app = App()
Bucket(app, "bucket")
app.synth()
