"""The database's tables. A change here needs a revision in migrations/versions."""

import sqlalchemy as sa

metadata = sa.MetaData()

# The catalogue: the installed plugins and their taxonomy attributes.
plugins = sa.Table(
    "plugins",
    metadata,
    sa.Column("name", sa.String(255), primary_key=True),
    sa.Column("code", sa.Text),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("reference", sa.Text, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
)

plugin_attributes = sa.Table(
    "plugin_attributes",
    metadata,
    sa.Column("plugin", sa.String(255), sa.ForeignKey("plugins.name"), primary_key=True),
    sa.Column("attribute", sa.String(64), primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)

# The COBWEB trees and the influence diagrams' joints, under a digest of what they were made from.
compiled = sa.Table(
    "compiled",
    metadata,
    sa.Column("key", sa.String(64), primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)

# The team sizes that were found, under a digest of the question.
sizings = sa.Table(
    "sizings",
    metadata,
    sa.Column("key", sa.String(64), primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)

# What `benchmark --learn` measured, under a digest of the mission.
measurements = sa.Table(
    "measurements",
    metadata,
    sa.Column("key", sa.String(64), primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)

# The missions that runs were made on, each once, under the digest of its content.
missions = sa.Table(
    "missions",
    metadata,
    sa.Column("key", sa.String(64), primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)

# The history. A row names no plugin's row, so it outlives the plugin.
runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("key", sa.String(64), unique=True),  # What a campaign finds it by.
    sa.Column("format", sa.Integer, nullable=False),
    sa.Column("created", sa.String(32), nullable=False),
    sa.Column("command", sa.Text, nullable=False),
    sa.Column("mission_key", sa.String(64), sa.ForeignKey("missions.key"), nullable=False),
    sa.Column("mission_name", sa.Text, nullable=False),
    sa.Column("objective", sa.Text, nullable=False),
    sa.Column("seed", sa.BigInteger, nullable=False),
    sa.Column("options", sa.JSON, nullable=False),
    sa.Column("versions", sa.JSON, nullable=False),
    sa.Column("summary", sa.JSON, nullable=False),  # The result's small fields, read in bulk.
    sa.Column("result", sa.JSON, nullable=False),
    sqlite_autoincrement=True,
)
