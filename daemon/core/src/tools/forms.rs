//! The handlers of `law_forms` and `law_ask_form`.

use answerd_api::tools::{Answered, AskForm, Forms, ListForms, ListedForm, Refused};
use answerd_api::{Code, Error, Result};
use answerd_document::{Control, json};
use answerd_plugin::form::Form;
use answerd_render::Words;

use super::filling::{field_at, misfit};
use crate::catalog::{Heading, search_forms};
use crate::engine::Asker;
use crate::meaning::Candidate;

/// One may take 17 kB, which is much for a model that has only begun to look.
const WHOLE_FORMS_A_PAGE: u32 = 5;

pub async fn list(asker: Asker, arguments: ListForms) -> Result<Forms> {
    let language = Words::among(arguments.language.as_deref().unwrap_or_default()).tag();
    let mut found = offered(&asker, arguments.package.as_deref(), language).await?;
    let mut neural = None;
    if let Some(query) = arguments.query.clone().filter(|query| !query.trim().is_empty()) {
        neural = Some(asker.engine.meanings.closest(&query, found.iter().filter_map(candidate)).await);
        found = asker.in_turn(move |_| Ok(search_forms(found, &query))).await?;
    }
    if let Some(id) = &arguments.id {
        found = vec![with_id(found, id).map_err(|error| error.at("id"))?];
    }

    let total = found.len() as u64;
    let mut page = arguments.page;
    if !arguments.brief && arguments.package.is_none() {
        page.limit = page.limit.or(Some(WHOLE_FORMS_A_PAGE));
    }

    let mut forms = Vec::new();
    for heading in found.into_iter().skip(page.offset() as usize).take(page.limit() as usize) {
        forms.push(if arguments.brief { brief(heading) } else { whole(&asker, heading, language).await? });
    }
    Ok(Forms { forms, neural, paging: page.among(total, |page| ListForms { page, ..arguments }) })
}

pub async fn ask(asker: Asker, AskForm { form, values: mut given, language }: AskForm) -> Result<Answered> {
    let form = open(&asker, &form, Words::among(language.as_deref().unwrap_or_default()).tag()).await?;
    let mut values = form.values();
    values.append(&mut given);
    if let Some(Refused { field: Some(id), message }) = misfit(&form.fields, &values) {
        let error = Error::invalid(message).at(format!("values.{id}"));
        let ids = || form.fields.iter().map(|field| &*field.id);
        return Err(if ids().any(|known| known == id) { error } else { error.suggest(&id, ids()) });
    }

    let in_field = |error: Error| match error.path.as_deref().and_then(|path| field_at(&form, &values, path)) {
        Some(id) => error.at(format!("values.{id}")),
        None => error,
    };
    let asked = asker.ask(&form.producer, form.fill(&values), Control::REPLAY).await.map_err(in_field)?;
    Ok(Answered {
        answer: asked.answer,
        evaluation: None,
        neural: None,
        replay_control: asked.control,
        view: asked.view,
    })
}

/// One form, whole, by its id.
pub async fn open(asker: &Asker, id: &str, language: &'static str) -> Result<Form> {
    let heading = with_id(offered(asker, None, language).await?, id).map_err(|error| error.at("form"))?;
    asker.in_turn(move |cancel| heading.open(language, cancel)).await
}

async fn offered(asker: &Asker, package: Option<&str>, language: &'static str) -> Result<Vec<Heading>> {
    let catalog = asker.catalog.clone();
    let only = package.map(|reference| catalog.package(reference).cloned()).transpose();
    let only = only.map_err(|error| error.at("package"))?;

    let mut all = asker.in_turn(move |cancel| catalog.forms(only.as_deref(), language, cancel)).await?;
    all.retain(|heading| asker.settings().withhold.check_name(&heading.form.producer).is_ok());
    Ok(all)
}

fn with_id(mut headings: Vec<Heading>, id: &str) -> Result<Heading> {
    match headings.iter().position(|heading| heading.id == id) {
        Some(index) => Ok(headings.swap_remove(index)),
        None => {
            let error = Error::new(Code::NotFound, format!("no form has the id {id:?}"));
            Err(error.suggest(id, headings.iter().map(|heading| &*heading.id)))
        }
    }
}

/// A form as the search by meaning sees it. `None` for one from a schema, which is titled by its tool's description and
/// so has no label for a person's question.
fn candidate(heading: &Heading) -> Option<Candidate> {
    if heading.is_from_schema() {
        return None;
    }
    let Heading { id, package, form, .. } = heading;
    let labels = vec![form.title.clone(), format!("{} {}", form.title, form.subject).trim().to_owned()];
    Some(Candidate { id: id.clone(), title: form.title.clone(), package: package.clone(), labels })
}

fn brief(Heading { id, package, form, .. }: Heading) -> ListedForm {
    let Form { title, subject, producer, .. } = form;
    ListedForm { id, title, package, subject, producer, fields: None, menus: Vec::new(), request: None }
}

async fn whole(asker: &Asker, heading: Heading, language: &'static str) -> Result<ListedForm> {
    let share = asker.share.clone();
    let open = move |cancel: &_| {
        let form = heading.open(language, cancel)?;
        share.grow(json::parsed_size(&json::write(&form)))?;
        Ok(ListedForm { fields: Some(form.fields), menus: form.menus, request: Some(form.request), ..brief(heading) })
    };
    asker.in_turn(open).await
}
