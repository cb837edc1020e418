// Each fault here is planted, and `vite.test.js` must find it.
import { useState } from "react";

function Total({ cart }) {
  return <p>Total: {cart.sum.toFixed(2)}</p>;
}

function OrderButton({ onDone }) {
  async function order() {
    const headers = { "content-type": "application/json" };
    const answer = await fetch("/api/orders", { method: "POST", headers, body: '{"sku":"A1","qty":"2"}' });
    onDone(answer.ok ? "Ordered" : "Something went wrong");
  }
  return (
    <button id="order" onClick={order}>
      Order
    </button>
  );
}

export function Shop() {
  const [status, setStatus] = useState("");
  const [cart, setCart] = useState({ sum: 0 });
  const applyCoupon = () => setStatus(cart.coupon.name);
  const loadRates = () => fetch(new URLSearchParams(location.search).get("rates")).catch(() => setStatus("No rates"));
  return (
    <main>
      <h1>Tea shop</h1>
      <OrderButton onDone={setStatus} />
      <button onClick={applyCoupon}>Apply coupon</button>
      <button onClick={loadRates}>Show rates</button>
      <button onClick={() => setCart({})}>Start over</button>
      <Total cart={cart} />
      <p>{status}</p>
      <p className="banner">Free delivery all winter</p>
      <p className="terms">Prices include tax</p>
    </main>
  );
}
