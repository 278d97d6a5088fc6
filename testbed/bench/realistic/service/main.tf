variable "name" {
  type = string
}

variable "network" {
  type = object({ vpc_id = string, balancer_group_id = string, subnet_ids = list(string) })
}

resource "aws_security_group" "app" {
  name   = var.name
  vpc_id = var.network.vpc_id
  ingress {
    from_port       = 8080
    to_port         = 8080
    protocol        = "tcp"
    security_groups = [var.network.balancer_group_id]
  }
}

resource "aws_cloudwatch_log_group" "app" {
  name              = "/app/${var.name}"
  retention_in_days = 30
}

resource "aws_ecr_repository" "app" {
  name = var.name
}

resource "aws_sns_topic" "events" {
  name = var.name
}

resource "aws_secretsmanager_secret" "token" {
  name = var.name
}

resource "aws_iam_role" "app" {
  name = var.name
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_iam_policy" "app" {
  name = var.name
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Effect = "Allow", Action = "sns:Publish", Resource = aws_sns_topic.events.arn },
      { Effect = "Allow", Action = "secretsmanager:GetSecretValue", Resource = aws_secretsmanager_secret.token.arn },
    ]
  })
}

resource "aws_iam_role_policy_attachment" "app" {
  role       = aws_iam_role.app.name
  policy_arn = aws_iam_policy.app.arn
}

resource "aws_iam_role_policy" "logs" {
  name = "logs"
  role = aws_iam_role.app.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "logs:PutLogEvents", Resource = "${aws_cloudwatch_log_group.app.arn}:*" }]
  })
}

resource "aws_cloudwatch_event_rule" "nightly" {
  name                = var.name
  schedule_expression = "cron(0 3 * * ? *)"
}

resource "aws_cloudwatch_event_target" "nightly" {
  rule      = aws_cloudwatch_event_rule.nightly.name
  target_id = "events"
  arn       = aws_sns_topic.events.arn
}

resource "aws_ssm_parameter" "setting" {
  for_each = {
    image   = aws_ecr_repository.app.repository_url
    role    = aws_iam_role_policy_attachment.app.role
    network = jsonencode({ group = aws_security_group.app.id, subnets = var.network.subnet_ids })
  }
  name  = "/${var.name}/${each.key}"
  type  = "String"
  value = each.value
}
