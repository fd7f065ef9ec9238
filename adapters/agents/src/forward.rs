//! A request that Studio only passes on to a backend.

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use reqwest::Method;
use studio_domain::Problem;
use studio_domain::chat::run::{Failure, FailureCause};

use crate::Endpoint;
use crate::http::HttpError;

pub struct Forwarded {
    pub status: u16,
    pub content_type: Option<String>,
    response: reqwest::Response,
}

impl Forwarded {
    pub fn body(self) -> BoxStream<'static, std::io::Result<Vec<u8>>> {
        self.response.bytes_stream().map_ok(Into::into).map_err(std::io::Error::other).boxed()
    }
}

impl Endpoint {
    /// Sends the request as it is. An error comes with whether the request may have been carried out all the same.
    pub async fn forward(
        &self,
        method: &str,
        path: &[String],
        query: Option<&str>,
        headers: Vec<(String, Vec<u8>)>,
        body: Vec<u8>,
    ) -> Result<Forwarded, (Failure, bool)> {
        let method = Method::try_from(method)
            .map_err(|error| (Failure::new(FailureCause::Rejected, Problem::from_text(error.to_string())), false))?;
        let send = async {
            let request =
                self.without_time_limit(method, &path.iter().map(String::as_str).collect::<Vec<_>>()).body(body);
            let (client, request) =
                headers.into_iter().fold(request, |request, (name, value)| request.header(name, value)).build_split();
            let mut request = request?;
            request.url_mut().set_query(query);
            Ok::<_, HttpError>(client.execute(request).await?)
        };
        let response = send.await.map_err(|error| (self.explain(&error), error.may_have_arrived()))?;
        let content_type =
            response.headers().get("content-type").and_then(|kind| kind.to_str().ok()).map(str::to_owned);
        Ok(Forwarded { status: response.status().as_u16(), content_type, response })
    }
}
