use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Result;
use super::limits::{NAME, check_name};

/// Who is calling. The host states this; it is never inferred. An absent user or project is a
/// value of its own, not a wildcard.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Caller {
    /// Tenants share nothing. Absent means the tenant `default`.
    pub tenant: Option<String>,
    /// The person that the agent works for.
    pub user: Option<String>,
    /// What they are working on.
    pub project: Option<String>,
    /// The conversation. Lineage is recorded within it.
    pub session: Option<String>,
    /// The job at hand. Policy may require more authority of what it recalls.
    pub task: Option<String>,
}

impl Caller {
    /// A user of the default tenant.
    pub fn user(name: impl Into<String>) -> Self {
        Self { user: Some(name.into()), ..Self::default() }
    }

    /// The tenant's name.
    pub fn tenant_name(&self) -> &str {
        self.tenant.as_deref().unwrap_or("default")
    }

    /// Whether `other` is in this tenant, and has this user and project if they are named.
    pub(crate) fn reaches(&self, other: &Self) -> bool {
        let passes = |wanted: &Option<String>, found| wanted.is_none() || wanted == found;
        self.tenant_name() == other.tenant_name()
            && passes(&self.user, &other.user)
            && passes(&self.project, &other.project)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { tenant, user, project, session, task } = self;
        [
            ("tenant", tenant),
            ("user", user),
            ("project", project),
            ("session", session),
            ("task", task),
        ]
        .into_iter()
        .try_for_each(|(field, name)| {
            name.as_ref().map_or(Ok(()), |it| check_name(field, it, NAME))
        })
    }
}
