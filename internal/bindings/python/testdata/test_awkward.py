import doctest
import inspect
import json
import unittest

import cdktf
import cdktn
from imports import http

with open("awkward.json", encoding="utf-8") as file:
    SCHEMA = json.load(file)


class Awkward(unittest.TestCase):
    def setUp(self):
        self.stack = cdktn.TerraformStack(cdktn.Testing.app(), "stack")

    def written(self, **locals_):
        for name, value in locals_.items():
            cdktn.TerraformLocal(self.stack, name, value)
        return json.loads(cdktn.Testing.synth(self.stack))

    def test_every_name_reaches_its_key(self):
        keys = list(SCHEMA["resource/http_names"]["block"]["attributes"])
        values = dict(zip(inspect.signature(http.names.NamesInner).parameters, keys))
        names = http.names.Names(self.stack, "it", inner=values, **values)
        written = self.written(read=[getattr(names.inner, name) for name in ["list", "lambda_", "a_bc", "a_bc_"]])
        same = {key: key for key in keys}
        self.assertEqual(written["resource"]["http_names"]["it"], {**same, "inner": same})
        self.assertEqual(written["locals"]["read"], [f"${{http_names.it.inner.{key}}}" for key in ["list", "lambda", "a_b_c", "a_bc"]])

    def test_collections_of_collections(self):
        shapes = http.shapes
        it = shapes.Shapes(self.stack, "it", rows=[[{"a": "1"}]], groups={"g": (shapes.ShapesGroups(a="2"),)}, named={"n": {"isOn": True}})
        it.put_tables([{"t": {"a": "3"}}])
        it.put_empty()
        self.assertEqual(it.rows_input, [[shapes.ShapesRows(a="1")]])
        written = self.written(read=it.named.get('"n"').is_on)  # the library writes a key as it is
        wanted = {"rows": [[{"a": "1"}]], "groups": {"g": [{"a": "2"}]}, "tables": [{"t": {"a": "3"}}], "named": {"n": {"is_on": True}}}
        self.assertEqual(written["resource"]["http_shapes"]["it"], {**wanted, "empty": {}})
        self.assertEqual(written["locals"]["read"], '${http_shapes.it.named["n"].is_on}')

    def test_descriptions_are_only_text(self):
        described = [
            http.names.Names,
            http.shapes.Shapes.__init__,
            http.shapes.Shapes.out,
            http.provider_functions.HttpProviderFunctions.list,
        ]
        for each in described:
            self.assertRegex(each.__doc__, '(?s)a """ \'\'\' .N.*raise SystemExit.*\x00\x0c end"')
        self.assertEqual([doctest.testmod(getattr(http, name)).attempted for name in http.__all__], [0] * 7)

    def test_the_provider_and_its_functions(self):
        provider = http.provider.HttpProvider(self.stack, "http", token="t", proxy={"url": "u"})
        self.assertEqual(provider.proxy, http.provider.HttpProviderProxy(url="u"))
        provider.proxy = None
        with self.assertRaisesRegex(TypeError, r"lambda_value\[0\] must be a str"):
            provider.functions.list(1, [2])
        written = self.written(called=provider.functions.list(1, ["a", "b"]))
        self.assertEqual(written["provider"]["http"], [{"token": "t"}])
        self.assertEqual(written["locals"]["called"], '${provider::http::list(1, "a", "b")}')

    def test_a_stack_of_the_other_library_is_refused(self):
        with self.assertRaisesRegex(TypeError, "is generated for cdktn, and its stack is cdktf's"):
            http.import_.Import(cdktf.TerraformStack(cdktf.Testing.app(), "stack"), "it")

    def test_classes_named_like_keywords(self):
        http.none.None_(self.stack, "a")
        http.import_.Import(self.stack, "b")
        http.ephemeral_http_key.EphemeralHttpKey(self.stack, "c")
        written = self.written()
        self.assertEqual([*sorted(written["resource"]), *written["ephemeral"]], ["http_import", "http_none", "http_key"])
