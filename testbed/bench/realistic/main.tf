# The network has 20 objects, and each service 14. The benchmark adds the provider.

variable "services" {
  type = number
}

module "network" {
  source = "./network"
}

module "service" {
  source  = "./service"
  count   = var.services
  name    = "service-${count.index}"
  network = module.network
}
