t = provider("testing/test")
a = t.resource.thing(
    "a",
    name="Web a",
    size=7,
    tags={"b": "2", "a": "1"},
    data={"list": [1, "x"], "zero": 0},
    rule=[dict(port=80), dict(port=443), dict(port=22)],
    label=[dict(key="k", value="v"), dict(key="j", value="w")],
)
name, n, tags, unset = a.name, a.size, a.tags, a.zone
ports = [r.port for r in a.rule]

cases = [
    name + "$" + name + "${x}%{y}",
    "%s:%d%%" % (name, n),
    "%(x)s" % {"x": name},
    "{} {{}} {k}".format(name, k=n > 1),
    str(n),
    [int("1" + str(n)), int(-n / 2), float(n) / 2, abs(-n)],
    [n + 1, n - (n - 2), n * (n + 1), -n // 2, -n % 3, n % -3, n / 4],
    [n < 8, n >= 8, n == 7, name != "x", unset == None, not unset, not n],
    [ports == [80, 443, 22], tags == {"a": "1", "b": "2"}],
    ["eb" in name, "a" in tags, "z" not in tags, 80 in ports, [1, "x"] in [a.data.list]],
    [unset or "default", name and n, name or n, a.data.zero or "none", tags and 1],
    [1 if n > 9 else "one", {"a": 1} if n else {"b": "x"}, ["x"] if unset else []],
    unset.upper() if unset else None,
    [ports[0], ports[-1], ports[1:], ports[:-1], ports[n - 9:], ports[::-1]],
    [a.label[0].key, tags["a"], tags.b, {"Web a": 1, "z": 2}[name], ["x", "y"][n % 2]],
    [tags.get("a"), tags.get("z"), tags.get("z", 5)],
    [tags.keys(), tags.values(), tags.items(), [k for k in tags]],
    tags | {"a": "new", "c": name},
    dict(tags, z=name),
    {name: n, "for": 1},
    {k + "!": v for k, v in tags.items() if v != "2"},
    {"same": p for p in ports},
    [(k, p) for k in tags for p in ports if p > 30],
    [[p + q for q in ports] for p in ports],
    [i * p for i, p in enumerate(ports)],
    ports + [name],
    [len(ports), min(ports), max(n, 9), any([p > 400 for p in ports]), all(ports), list(range(n))],
    [sorted(name.split(" ")), reversed(ports), ports.index(443)],
    [name.lower(), name.upper(), (" " + name).strip(), name.strip("Wa"), name.replace(" ", "/"), name.replace("/e/", "")],
    [name.startswith("W"), name.endswith(("x", "a")), name.removeprefix("Web"), "-".join(tags)],
    [json.encode({"b": n, "a": [name]}), json.decode('{"n": %d}' % n).n],
    [fn.upper(name) + "!", fn.max(*ports), fn.merge(tags, {"x": "y"}).x, fn.element(a.label, 1).key],
    t.fn.join("/", name, "x"),
    struct(x=name).x,
    a.token + "!",
    fn.sensitive(name),
]
for i, value in enumerate(cases):
    output("o%d" % i, value)
