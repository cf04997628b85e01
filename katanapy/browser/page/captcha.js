// Handing a solved captcha's token to the page, in each of the ways that a widget would.

function giveToken({ token }) {
  startStep();
  const callbacks = new Set(registeredCallbacks(window.___grecaptcha_cfg?.clients, 4));
  for (const name of ["h-captcha", "cf-turnstile", "g-recaptcha"]) {
    for (const widget of document.querySelectorAll(`.${name}`)) {
      const holder = widget.closest("form") ?? widget;
      if (!holder.querySelector(`[name="${name}-response"]`)) {
        const field = document.createElement("input");
        holder.append(Object.assign(field, { type: "hidden", name: `${name}-response` }));
      }
      callbacks.add(widget.dataset.callback);
    }
    for (const field of document.querySelectorAll(`[name="${name}-response"]`)) {
      // As markup too, from which the form is read and sent.
      field.value = field.defaultValue = token;
    }
  }
  // A page that asks for its token when a button is pressed gets this one.
  for (const name of ["grecaptcha", "hcaptcha", "turnstile"]) {
    const api = (window[name] ??= { ready: (callback) => callback(), enterprise: {} });
    for (const part of [api, api.enterprise].filter(Boolean)) {
      part.ready ??= api.ready;
      part.getResponse = () => token;
      part.execute = async () => token;
    }
  }
  for (const callback of callbacks) {
    try {
      (typeof callback === "string" ? window[callback] : callback)?.(token);
    } catch (error) {
      reportError(error);
    }
  }
}

// reCAPTCHA keeps the options given to `render` somewhere inside its clients.
function registeredCallbacks(value, depth) {
  if (!value || typeof value !== "object" || value instanceof Node || !depth) return [];
  if (value.sitekey && value.callback) return [value.callback];
  return Object.values(value).flatMap((inner) => registeredCallbacks(inner, depth - 1));
}
