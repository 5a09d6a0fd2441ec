variable "name" { type = string }
output "text" { value = "hello, ${var.name}" }
