//! What a caller that is not the host may do. The engine believes whatever its host says of
//! identity and origin, so an interface that faces a network passes every request through here.

use std::any::Any;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::gates::{Canary, Confirm, Outcome};
use super::incidents::RegisterObject;
use super::memory::{AskHistory, Documents, RememberEach};
use super::{Operation, Reply, Request, Role, Run};
use crate::documents::library;
use crate::model::limits::{LIST, NAME, check_name, check_size};
use crate::model::{Approve, History, Scope, Stats, Status};
use crate::model::{Caller, Channel, Check, Error, Kind, List, Observe, Receipt, Remember, Result};
use crate::{Lazaretto, ReadDocument, journal, lineage};

/// Who a caller is, and the most that it may claim.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Access {
    /// The principal of what it writes, and the reviewer of what it decides.
    pub name: String,
    /// Which operations it may call.
    pub role: Role,
    /// The highest channel that it may write on.
    pub channel: Channel,
    /// Its tenant; `default` if absent.
    pub tenant: Option<String>,
    /// Its user. A reviewer that has none reaches the whole tenant.
    pub user: Option<String>,
    /// Its project; any if absent.
    pub project: Option<String>,
    /// Whether an agent that has no user may name one in each request.
    pub any_user: bool,
}

fn denied<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Denied(why.into()))
}

/// `asked` may fill in what is not fixed.
fn narrowed(field: &str, fixed: Option<&str>, asked: Option<String>) -> Result<Option<String>> {
    match (fixed, asked) {
        (Some(fixed), Some(asked)) if fixed != asked => {
            denied(format!("this token is for the {field} {fixed}"))
        }
        (fixed, asked) => Ok(fixed.map(Into::into).or(asked)),
    }
}

impl Access {
    /// Access for `caller`'s tenant, user and project, on the highest channel usual for `role`.
    pub fn new(name: &str, role: Role, caller: &Caller) -> Result<Self> {
        check_name("name", name, NAME)?;
        caller.check()?;
        let channel = match role {
            Role::Agent => Channel::Agent,
            Role::Reviewer => Channel::User,
            Role::Admin => Channel::Operator,
            Role::Host => return Err(Error::invalid("role", "give agent, reviewer or admin")),
        };
        let Caller { tenant, user, project, .. } = caller.clone();
        Ok(Self { name: name.into(), role, channel, tenant, user, project, any_user: false })
    }

    fn spans_tenant(&self) -> bool {
        self.role >= Role::Reviewer && self.user.is_none() && self.project.is_none()
    }

    fn spans_store(&self) -> bool {
        self.role >= Role::Admin && self.spans_tenant() && self.tenant.is_none()
    }

    /// Fails unless it has `role`. What an admin does affects every tenant.
    pub fn require(&self, role: Role) -> Result<()> {
        if self.role < role {
            denied(format!("this needs the role {role}, and the token has {}", self.role))
        } else if role == Role::Admin && !self.spans_store() {
            denied("this spans all tenants, so it needs a token with no tenant, user or project")
        } else {
            Ok(())
        }
    }

    /// Runs an operation for the caller that `asked` narrows this to, if the request claims no more.
    pub fn run<Q: Request, A: Reply>(
        &self,
        store: &Lazaretto,
        (operation, run): (Operation, Run<Q, A>),
        asked: Caller,
        mut request: Q,
    ) -> Result<A> {
        self.require(operation.role)?;
        let caller = self.caller(asked)?;
        self.confine(store, &caller, &mut request)?;
        let document = (&request as &dyn Any).downcast_ref::<ReadDocument>();
        if let Some(request) = document.filter(|it| it.reviewer) {
            // A range may cut a credential, and then only the reader of the whole text can mask it.
            let read = store.consult(&caller, |it, _| library::read(it, &caller, request, true))?;
            let excerpt = (Box::new(read.0) as Box<dyn Any>).downcast();
            return excerpt
                .map(|it| *it)
                .map_err(|_| Error::Internal("no excerpt was expected".into()));
        }
        let mut reply = run(store, &caller, request)?;
        self.trim(&caller, &mut reply).map(|()| reply)
    }

    fn caller(&self, asked: Caller) -> Result<Caller> {
        // To a reviewer a user is a narrower reach, but to an agent it is another scope.
        let picks_user = self.user.is_some() || self.any_user || self.role >= Role::Reviewer;
        if asked.user.is_some() && !picks_user {
            return denied("this token has no user; make one with --user, or with --any-user");
        }
        narrowed("tenant", Some(self.tenant.as_deref().unwrap_or("default")), asked.tenant)?;
        Ok(Caller {
            tenant: self.tenant.clone(),
            user: narrowed("user", self.user.as_deref(), asked.user)?,
            project: narrowed("project", self.project.as_deref(), asked.project)?,
            ..asked
        })
    }

    /// Whether its channel is `channel`, or above it in the usual order.
    fn reaches_channel(&self, channel: Channel) -> bool {
        // Channels are listed from the highest down.
        self.channel <= channel
    }

    /// A policy may rank the channels otherwise, and then both orders must agree.
    fn check_channel(&self, store: &Lazaretto, caller: &Caller, channel: Channel) -> Result<()> {
        let policy_agrees = || {
            store.consult(caller, |_, it| Ok(it.authority(channel) <= it.authority(self.channel)))
        };
        if channel == self.channel || (self.reaches_channel(channel) && policy_agrees()?) {
            return Ok(());
        }
        denied(format!("the channel {channel} is above this token's, {}", self.channel))
    }

    fn check_scope(&self, scope: Option<Scope>) -> Result<()> {
        match scope {
            Some(Scope::Tenant) if !self.spans_tenant() => {
                denied("the scope tenant needs a reviewer's token with no user or project")
            }
            Some(Scope::User) if self.project.is_some() => {
                denied("the scope user is wider than this token's project")
            }
            _ => Ok(()),
        }
    }

    fn confine_write(&self, store: &Lazaretto, caller: &Caller, it: &mut Remember) -> Result<()> {
        let usual = if self.reaches_channel(Channel::User) { Channel::User } else { self.channel };
        self.check_channel(store, caller, *it.channel.get_or_insert(usual))?;
        self.check_scope(it.scope)?;
        if it.kind == Kind::Preference && self.project.is_some() {
            it.scope.get_or_insert(Scope::Project);
        }
        it.principal = narrowed("principal", Some(&self.name), it.principal.take())?;
        Ok(())
    }

    fn confine(&self, store: &Lazaretto, caller: &Caller, request: &mut dyn Any) -> Result<()> {
        let reviewing = |asked| if asked { self.require(Role::Reviewer) } else { Ok(()) };
        let is_agent = self.role == Role::Agent;
        if let Some(it) = request.downcast_mut::<Remember>() {
            self.confine_write(store, caller, it)
        } else if let Some(RememberEach { records }) = request.downcast_mut() {
            (1..).zip(records).try_for_each(|(number, it)| {
                self.confine_write(store, caller, it).map_err(|it| it.at("record", number))
            })
        } else if let Some(Observe { channel, .. }) = request.downcast_ref() {
            self.check_channel(store, caller, *channel)
        } else if let Some(List { reviewer, status, .. }) = request.downcast_ref() {
            reviewing(*reviewer || status.is_some_and(|it| it != Status::Active))
        } else if let Some(AskHistory { reviewer, .. }) = request.downcast_ref() {
            reviewing(*reviewer)
        } else if let Some(Documents { reviewer }) = request.downcast_ref() {
            reviewing(*reviewer)
        } else if let Some(ReadDocument { reviewer, .. }) = request.downcast_ref() {
            reviewing(*reviewer)
        } else if let Some(Check { request: Some(_), .. }) = request.downcast_ref()
            && !self.reaches_channel(Channel::User)
        {
            denied("`request` is the user's own words, so it needs a token for the channel user")
        } else if let Some(&Approve { authority: Some(asked), .. }) = request.downcast_ref() {
            match store.consult(caller, |_, it| Ok(it.authority(self.channel)))? {
                own if asked > own => {
                    denied(format!("this token can grant at most authority {own}"))
                }
                _ => Ok(()),
            }
        } else if let Some(Confirm { consent, .. }) = request.downcast_ref() {
            self.check_scope(consent.scope)
        } else if request.is::<Canary>() {
            self.check_scope(Some(Scope::Tenant))
        } else if is_agent && let Some(&Outcome { check, .. }) = request.downcast_ref() {
            let event =
                store.consult(caller, |it, _| journal::event(it, caller.tenant_name(), check))?;
            let own = event.filter(|it| it.entry.caller.user == caller.user);
            own.map(drop).ok_or_else(|| Error::not_found("check", check))
        } else if is_agent && let Some(RegisterObject { records, .. }) = request.downcast_ref() {
            check_size("records", records.len(), LIST)?;
            store.consult(caller, |snapshot, _| {
                records.iter().try_for_each(|&id| lineage::in_scope(snapshot, caller, id).map(drop))
            })
        } else {
            Ok(())
        }
    }

    /// Takes out of a reply what the engine tells a host, but lies beyond this access. To the engine,
    /// a caller with no user reaches every user.
    fn trim(&self, caller: &Caller, reply: &mut dyn Any) -> Result<()> {
        if let Some(receipt) = reply.downcast_ref::<Receipt>()
            && self.role == Role::Agent
            && receipt.caller.user != caller.user
        {
            return Err(Error::not_found("receipt", receipt.id));
        }
        if let Some(history) = reply.downcast_mut::<History>().filter(|_| self.project.is_some()) {
            history.recalled_by.retain(|it| it.caller.project == self.project);
        }
        if let Some(stats) = reply.downcast_mut::<Stats>().filter(|_| !self.spans_store()) {
            (stats.segments, stats.bytes) = (0, 0);
        }
        Ok(())
    }
}
