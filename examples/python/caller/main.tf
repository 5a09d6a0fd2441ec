# Run `tfsynth synth` in the folder above, and then `terraform init` here.
terraform {
  required_providers {
    google = {
      source  = "hashicorp/google"
      version = ">= 7.0"
    }
  }
}

module "logs" {
  source = "../cdktf.out/stacks/bucket"
  name   = "logs"
}

output "url" {
  value = module.logs.url
}
