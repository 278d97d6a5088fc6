def _network(aws, cidr, zone_count):
    """A VPC with a public subnet in each of the region's first zones."""
    vpc = aws.resource.vpc("main", cidr_block=cidr, enable_dns_hostnames=True)
    gateway = aws.resource.internet_gateway("main", vpc_id=vpc.id)
    routes = aws.resource.route_table("public", vpc_id=vpc.id)
    routes.route(cidr_block="0.0.0.0/0", gateway_id=gateway.id)

    zones = sorted(aws.data.availability_zones("all", state="available").names)[:zone_count]
    subnets = aws.resource.subnet(
        "public",
        for_each={zone: i for i, zone in enumerate(zones)},
        vpc_id=vpc.id,
        availability_zone=each.key,
        cidr_block=fn.cidrsubnet(cidr, 8, each.value),
    )
    aws.resource.route_table_association(
        "public",
        for_each=subnets,
        subnet_id=each.value.id,
        route_table_id=routes.id,
    )
    return dict(vpc_id=vpc.id, subnet_ids=[s.id for s in subnets.values()])

network = composite(_network)
