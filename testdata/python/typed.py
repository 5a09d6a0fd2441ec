"""Each type checker must fault the lines that are marked, and no other."""

import imports.rnd as rnd
from cdktf import App, TerraformStack, Token
from imports.my_net import MyNet
from imports.my_tls import cert_request
from imports.rnd.password import Password
from imports.rnd.pet import Pet

stack = TerraformStack(App(), "stack")
pet = Pet(stack, "pet", length=2, keepers={"a": "b"}, lifecycle={"prevent_destroy": True})
Password(stack, "password", length=8, special=Token.as_any(pet.id), depends_on=[pet])
request = cert_request.CertRequest(stack, "request", private_key_pem="a", subject=[cert_request.CertRequestSubject(country="b"), {}])
name: str = request.subject.get(0).common_name
rnd.uuid.Uuid(stack, "uuid")
output: str = MyNet(stack, "net", zones=["a"]).name_output

Pet(stack, "a", length="2")  # wrong
Pet(stack, "b", lenght=2)  # wrong
Password(stack, "c")  # wrong
pet.id = "read only"  # wrong
pet.keepers = {"a": 1}  # wrong
cert_request.CertRequestSubject(country=["b"])  # wrong
size: int = request.subject.get(0).common_name  # wrong
MyNet(stack, "d", zones=[1])  # wrong
