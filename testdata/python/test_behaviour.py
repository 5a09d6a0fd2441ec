"""What the comparison of generated programs does not show. Each test runs on CDKTF's bindings too, unless it is of what differs."""

import doctest
import importlib
import json
import pathlib
import subprocess
import sys
import tarfile
import tempfile
import traceback
import unittest

import cdktf
import jsii

HOOK = """exports.Hook = class {
  visit(node) {
    if (node.constructor.tfResourceType === "random_pet") node.keepers = { ...node.keepersInput, by: node.constructor.name };
  }
};"""


def load_hook():
    """Load a library with an aspect in JavaScript, as importing a published one would."""
    hook = {"assembly": "hook", "fqn": "hook.Hook", "kind": "class", "name": "Hook", "initializer": {}, "interfaces": ["cdktf.IAspect"]}
    about = {"name": "hook", "version": "1.0.0"}
    catalogue = {"schema": "jsii/0.10.0", "jsiiVersion": "5.0.0", "types": {"hook.Hook": hook}, **about}
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(f"{folder}/hook.tgz", "w:gz") as archive:
            for name, text in {"index.js": HOOK, ".jsii": json.dumps(catalogue), "package.json": json.dumps(about)}.items():
                pathlib.Path(folder, name).write_text(text)
                archive.add(f"{folder}/{name}", f"package/{name}")
        jsii.load("hook", "1.0.0", f"{folder}/hook.tgz")


class Hook(metaclass=jsii.JSIIMeta, jsii_type="hook.Hook"):
    def __init__(self):
        jsii.create(Hook, self)


class OnTheirs(unittest.TestCase):
    folder = "theirs"

    def setUp(self):
        self.stack = cdktf.TerraformStack(cdktf.Testing.app(), "stack")
        self.Pet = self.module("rnd.pet").Pet
        self.requests = self.module("my_tls.cert_request")

    def module(self, name):
        return importlib.import_module(f"{self.folder}.{name}")

    def written(self, kind="random_pet"):
        return json.loads(cdktf.Testing.synth(self.stack))["resource"][kind]["it"]

    def request(self, subject):
        return self.requests.CertRequest(self.stack, "it", private_key_pem="key", subject=subject)

    def test_an_aspect_in_python(self):
        pet_class = self.Pet

        @jsii.implements(cdktf.IAspect)
        class Tagger:
            def visit(self, node):
                if isinstance(node, pet_class):
                    node.keepers = {**node.keepers_input, "by": "aspect"}

        self.Pet(self.stack, "it", keepers={"a": "b"})
        cdktf.Aspects.of(self.stack).add(Tagger())
        self.assertEqual(self.written(), {"keepers": {"a": "b", "by": "aspect"}})

    def test_an_aspect_in_javascript(self):
        load_hook()
        self.Pet(self.stack, "it", keepers={"a": "b"})
        cdktf.Aspects.of(self.stack).add(Hook())
        self.assertEqual(self.written(), {"keepers": {"a": "b", "by": "Pet"}})

    def test_testing(self):
        self.Pet(self.stack, "it", length=3)
        text = cdktf.Testing.synth(self.stack)
        self.assertTrue(cdktf.Testing.to_have_resource_with_properties(text, self.Pet.TF_RESOURCE_TYPE, {"length": 3}))
        self.assertFalse(cdktf.Testing.to_have_resource_with_properties(text, self.Pet.TF_RESOURCE_TYPE, {"length": 4}))

    def test_a_subclass_overrides(self):
        class Named(self.Pet):
            def __init__(self, scope, name):
                super().__init__(scope, name, prefix=name)
                self._values = self._table = "its own"

            def _synthesize_attributes(self):
                return {**super()._synthesize_attributes(), "length": 5}

        named = Named(self.stack, "it")
        self.assertIs(self.stack.node.find_child("it"), named)
        self.assertEqual(self.written(), {"length": 5, "prefix": "it"})

    def test_a_list_is_read_when_it_reaches_the_construct(self):
        streets = ["first"]
        subject = self.requests.CertRequestSubject(street_address=streets)
        streets.append("second")
        self.request([subject])
        streets.append("late")
        self.assertEqual(self.written("tls_cert_request")["subject"], [{"street_address": ["first", "second"]}])

    def test_a_struct_comes_back_equal(self):
        subject = self.requests.CertRequestSubject(country="a")
        self.assertEqual(self.request([subject]).subject_input, [subject])
        self.assertNotEqual(subject, self.requests.CertRequestSubject(country="b"))
        self.assertEqual(repr(subject), "CertRequestSubject(country='a')")

    def test_dynamic_blocks(self):
        each = cdktf.TerraformIterator.from_list(["a"])
        self.request(each.dynamic({"country": each.value}))
        self.assertEqual(self.written("tls_cert_request")["dynamic"]["subject"]["content"], {"country": "${each.value}"})

    def test_a_reference_can_be_made_by_hand(self):
        subjects = self.requests.CertRequestSubjectList(self.request(None), "subject", False)
        cdktf.TerraformOutput(self.stack, "country", value=subjects.get(0).country)
        self.assertEqual(
            json.loads(cdktf.Testing.synth(self.stack))["output"]["country"]["value"], "${tls_cert_request.it.subject[0].country}"
        )

    def test_a_token_has_its_methods(self):
        special = self.module("rnd.password").Password(self.stack, "password", length=8).special
        self.Pet(self.stack, "it", prefix=special.to_string())
        self.assertEqual(self.written()["prefix"], "${random_password.password.special}")

    def test_inherited_static_methods(self):
        pet = self.Pet(self.stack, "it")
        self.assertEqual([self.Pet.is_terraform_resource(pet), pet.is_construct(1)], [True, False])
        self.assertTrue(self.module("my_net").MyNet.is_construct(pet))
        self.assertFalse(self.module("rnd.provider").RndProvider.is_terraform_provider(pet))

    def test_a_number_is_a_key(self):
        self.Pet(self.stack, "it", keepers={80: "a"})
        self.assertEqual(self.written(), {"keepers": {"80": "a"}})

    def test_a_reference_keeps_its_class(self):
        subjects = self.request(None).subject
        self.assertIsInstance(cdktf.Token.as_any(subjects), self.requests.CertRequestSubjectList)

    def test_a_config_keeps_its_meta_arguments(self):
        cdktf.TerraformLocal(self.stack, "config", self.module("rnd.pet").PetConfig(length=1, count=2))
        self.assertEqual(json.loads(cdktf.Testing.synth(self.stack))["locals"], {"config": {"count": 2, "length": 1}})


class OnOurs(OnTheirs):
    folder = "imports"

    def test_a_mistake_is_an_error_at_its_line(self):
        pet = self.Pet(self.stack, "pet")
        for mistake, message in [
            (lambda: self.Pet(self.stack, "a", length="secret"), r"Pet\.length must be a number, not str$"),
            (lambda: self.Pet(self.stack, "a", length=True), "must be a number, not bool"),
            (lambda: self.Pet(self.stack, "a", lenght=1), "lenght"),
            (lambda: self.Pet(self.stack, "a", keepers={"k": None}), r"Pet\.keepers\['k'\] must be a str, not None"),
            (lambda: self.Pet(self.stack, "a", keepers=pet), "must be a dict, not Pet"),
            (lambda: self.Pet(self.stack, "a", lifecycle={"prevent_destory": True}), "prevent_destory"),
            (lambda: self.Pet("a", self.stack), "the scope of Pet must be a construct"),
            (lambda: setattr(pet, "prefix", 1), "Pet.prefix must be a str, not int"),
            (lambda: self.Pet(self.stack, "a", prefix=cdktf.TerraformIterator.from_list(["a"]).value), "not a token of no type"),
            (lambda: self.Pet(self.stack, "a", connection={"type": "ssh", "host": "h", "private_key": "k"}), "write 'privateKey'"),
            (lambda: self.Pet(self.stack, "a", provisioners=({"type": "local-exec", "comand": "a"},)), "write 'command'"),
            (lambda: self.Pet(self.stack, "a", lifecycle={"precondition": [{"error_message": "m"}]}), "write 'errorMessage'"),
            (lambda: self.Pet(self.stack, "a", depends_on=["random_pet.pet"]), "must be a construct, not str"),
            (lambda: self.Pet(self.stack, "a", for_each=["a"]), "must be a TerraformIterator, not list"),
            (lambda: self.requests.CertRequestSubject(street_address="one"), "street_address must be a list, not str"),
            (lambda: self.requests.CertRequest(self.stack, "a", private_key_pem=None), "private_key_pem must be a str, not None"),
            (lambda: self.request([{"contry": "a"}]), r"subject\[0\] takes no key 'contry'.* write 'country'"),
            (lambda: self.request([{"common_name": "a"}]), "Remove it to keep the plan as it is, or write 'commonName'"),
            (lambda: self.request([{"locality": None, "street_address": None, "xyz": 1}]), "key 'xyz'.* as it is$"),
        ]:
            with self.subTest(message):
                try:
                    mistake()
                except TypeError as error:
                    self.assertRegex(str(error), message)
                    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
                    self.assertIn((__file__, mistake.__code__.co_firstlineno), frames)
                else:
                    self.fail("it was taken")

    def test_a_description_is_only_text(self):
        module = self.module("my_net")
        self.assertIn('"""; raise Exception(\'ran\') # \\', module.MyNet.__init__.__doc__)
        self.assertEqual(doctest.testmod(module).attempted, 0)

    def test_an_import_loads_only_what_it_names(self):
        program = "import sys, imports.rnd.pet; print(*sorted(m for m in sys.modules if m.startswith('imports.') and '._' not in m))"
        self.assertEqual(subprocess.check_output([sys.executable, "-c", program], text=True).split(), ["imports.rnd", "imports.rnd.pet"])
