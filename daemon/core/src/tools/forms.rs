//! The handler of `law_forms`.

use answerd_api::tools::{Forms, ListForms, ListedForm};
use answerd_api::{Code, Error, Result};
use answerd_document::json;
use answerd_plugin::form::Form;
use answerd_render::Words;

use crate::catalog::{Heading, search_forms};
use crate::engine::Asker;

pub async fn list(asker: Asker, arguments: ListForms) -> Result<Forms> {
    let language = Words::among(arguments.language.as_deref().unwrap_or_default()).tag();
    let found = find(&asker, &arguments, language).await?;
    let total = found.len() as u64;
    let page = arguments.page;

    let mut forms = Vec::new();
    for heading in found.into_iter().skip(page.offset() as usize).take(page.limit() as usize) {
        forms.push(if arguments.brief { brief(heading) } else { whole(&asker, heading, language).await? });
    }
    Ok(Forms { forms, paging: page.among(total, |page| ListForms { page, ..arguments }) })
}

/// One form, whole, by its id.
pub async fn open(asker: &Asker, id: &str, language: &'static str) -> Result<Form> {
    let wanted = ListForms { id: Some(id.to_owned()), ..ListForms::default() };
    let heading = find(asker, &wanted, language).await.map_err(|error| error.at("form"))?.swap_remove(0);
    asker.in_turn(move |cancel| heading.open(language, cancel)).await
}

async fn find(asker: &Asker, arguments: &ListForms, language: &'static str) -> Result<Vec<Heading>> {
    let catalog = asker.catalog.clone();
    let only = arguments.package.as_ref().map(|reference| catalog.package(reference).cloned()).transpose();
    let only = only.map_err(|error| error.at("package"))?;
    let query = arguments.query.clone().unwrap_or_default();

    let search = move |cancel: &_| Ok(search_forms(catalog.forms(only.as_deref(), language, cancel)?, &query));
    let mut found: Vec<_> = asker.in_turn(search).await?;
    found.retain(|heading| asker.settings().withhold.check_name(&heading.form.producer).is_ok());

    let Some(id) = &arguments.id else { return Ok(found) };
    match found.iter().position(|heading| heading.id == *id) {
        Some(index) => Ok(vec![found.swap_remove(index)]),
        None => {
            let error = Error::new(Code::NotFound, format!("no form has the id {id:?}")).at("id");
            Err(error.suggest(id, found.iter().map(|heading| &*heading.id)))
        }
    }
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
