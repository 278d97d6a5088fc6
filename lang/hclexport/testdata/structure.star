t = provider("testing/test")
other = provider("testing/test", alias="other")
a = t.resource.thing("a", name="a", size=2, tags={"x": "1", "y": "2"}, rule=[dict(port=1), dict(port=2)])

# Blocks from late values.
t.resource.thing("computed", name="computed", rule=[dict(port=r.port + 1) for r in a.rule])
t.resource.thing("chosen", name="chosen", label=[dict(key="k", value=a.id)] if a.size > 1 else [], options=dict(mode="m") if a.zone else None)
t.resource.thing("opaque", name="opaque", label=json.decode('{"key": "%s", "value": "v"}' % a.id))
t.resource.thing("nested", name="nested", endpoints={"e": dict(url=a.id), "none": None})

# Late collections and conditions.
by_key = t.resource.thing("by_key", for_each=a.tags, name="k" + each.key, value=each.value)
by_count = t.resource.thing("by_count", for_each=a.size, name="c%d" % each.key)
by_name = t.resource.thing("by_name", for_each=a.tags.keys(), name="n" + each.value, value=by_key[each.key].id)
t.resource.thing("chained", for_each=by_key, name="ch" + each.key, value=each.value.id)
t.resource.thing("vacant", for_each=[], name=each.key)
on = t.resource.thing("on", name="on", lifecycle=dict(enabled=a.size > 1))
off = t.resource.thing("off", name="off", lifecycle=dict(enabled=a.size > 5))
output("late", [[x.id for x in by_key.values()], by_count[-1].id, len(by_name), on.id, off.id if off else "off"])

# Instances that cannot share a block.
t.resource.thing(("mixed", "a\"${b}"), name="m1")
other.resource.thing(("mixed", "a_b_"), name="m2")
t.resource.thing(("sparse", 3), name="s3")
ping = t.resource.thing(("ping", "1"), name="ping1")
pong = t.resource.thing(("pong", "1"), name="pong1", value=ping.id)
t.resource.thing(("ping", "2"), name="ping2", value=pong.id)

def _inner(name):
    return dict(ids=[x.id for x in t.resource.thing("leaf", for_each=2, name="%s%d" % (name, each.key))])

def _outer():
    return dict(inner=composite(_inner)("inner", name="leaf").ids, echo=t.data.echo(name="e", input=a.id).output)

outer = composite(_outer)("outer", depends_on=[on])
composite(_inner)("switched", name="sw", lifecycle=dict(enabled=a.size == 2))
output("outer", [outer.inner, outer.echo])

lease = t.ephemeral.lease("l", name="l")
t.resource.thing("secret", for_each=["p", "q"], name=each.key, password=lease.token + each.key)
last = std.resource.terraform_data(
    "last",
    input=a.id,
    depends_on=[outer, by_key, require(a.size == 2, "size is %d" % a.size)],
    lifecycle=dict(create_before_destroy=True, prevent_destroy=False, ignore_changes="all", replace_triggered_by=[a, a.id]),
)
last.add_provisioner(provisioner("local-exec", argv=["echo", last.id], when="destroy"))
moved("test_thing.old", "module.outer.module.inner.test_thing.leaf")
removed("test_thing.forgotten")
