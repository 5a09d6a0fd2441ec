from cdktf import App, TerraformStack
from imports.google.bigquery_dataset import BigqueryDataset
from imports.google.compute_address import ComputeAddress
from imports.google.compute_firewall import ComputeFirewall
from imports.google.compute_instance import ComputeInstance
from imports.google.compute_network import ComputeNetwork
from imports.google.compute_router import ComputeRouter
from imports.google.compute_subnetwork import ComputeSubnetwork
from imports.google.container_cluster import ContainerCluster
from imports.google.container_node_pool import ContainerNodePool
from imports.google.project_iam_member import ProjectIamMember
from imports.google.provider import GoogleProvider
from imports.google.pubsub_subscription import PubsubSubscription
from imports.google.pubsub_topic import PubsubTopic
from imports.google.service_account import ServiceAccount
from imports.google.sql_database_instance import SqlDatabaseInstance
from imports.google.storage_bucket import StorageBucket

app = App()
stack = TerraformStack(app, "main")
GoogleProvider(stack, "google", project="p")
network = ComputeNetwork(stack, "compute_network", name="main", auto_create_subnetworks=False)
subnet = ComputeSubnetwork(stack, "compute_subnetwork", name="main", network=network.id, ip_cidr_range="10.0.0.0/24")
ComputeFirewall(stack, "compute_firewall", name="web", network=network.id, allow=[{"protocol": "tcp", "ports": ["443"]}])
ComputeRouter(stack, "compute_router", name="main", network=network.id)
ComputeAddress(stack, "compute_address", name="web")
ComputeInstance(
    stack,
    "compute_instance",
    name="web",
    machine_type="e2-small",
    boot_disk={"initialize_params": {"image": "debian-12"}},
    network_interface=[{"subnetwork": subnet.id}],
)
cluster = ContainerCluster(stack, "container_cluster", name="main", initial_node_count=1)
ContainerNodePool(stack, "container_node_pool", cluster=cluster.id, node_config={"machine_type": "e2-small"})
StorageBucket(stack, "storage_bucket", name="files", location="EU")
SqlDatabaseInstance(stack, "sql_database_instance", database_version="POSTGRES_16", settings={"tier": "db-f1-micro"})
account = ServiceAccount(stack, "service_account", account_id="worker")
ProjectIamMember(stack, "project_iam_member", project="p", role="roles/viewer", member=account.member)
topic = PubsubTopic(stack, "pubsub_topic", name="events")
PubsubSubscription(stack, "pubsub_subscription", name="events", topic=topic.id)
BigqueryDataset(stack, "bigquery_dataset", dataset_id="events")
app.synth()
