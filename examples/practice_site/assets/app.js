const api = "/api";

const listProducts = () => fetch(`${api}/products.json`);
const showOrder = (id) => fetch(`${api}/orders/${id}`);
const cancelOrder = (id) => fetch(`${api}/orders/${id}`, { method: "DELETE" });
