//go:build unix

package main

import (
	"fmt"
	"strings"
)

// subnet is 20 lines of what modules are made of.
const subnet = `variable "zone_N" {
  type    = object({ name = string, public = optional(bool, false) })
  default = { name = "a" }
}

# The subnets of zone N.
resource "aws_subnet" "zone_N" {
  count      = var.zone_N.public ? 2 : 0
  vpc_id     = "vpc-${var.zone_N.name}"
  cidr_block = cidrsubnet("10.0.0.0/8", 12, N + count.index)
  tags       = merge({ Name = "zone-N" }, { for k, v in var.zone_N : k => tostring(v) if v != null })
  timeouts {
    create = "5m"
  }
}

output "ids_N" {
  value = try(aws_subnet.zone_N[*].id, [])
}

`

// convert runs once off the clock, which leaves the schema and the compiled program in their caches.
func (b *bench) convert() {
	var source strings.Builder
	for i := range 200 {
		source.WriteString(strings.NewReplacer("Name", "Name", "N", fmt.Sprint(i)).Replace(subnet))
	}
	dir := b.folder("convert", nil)
	b.folder("convert/hcl", contents{"main.tf": source.String()})
	convert := b.tfsynth(dir, "convert", "hcl", "--to", "go").without("go")
	b.once(convert)
	loneRow("`convert` of 4,000 lines, with the schema and Go's build cached", b.medians(b.runs, convert)[0])
}
