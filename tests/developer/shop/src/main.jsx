import { createRoot } from "react-dom/client";
import { mount } from "svelte";
import { createApp } from "vue";

import Rating from "./Rating.svelte";
import { Shop } from "./Shop.jsx";
import Stock from "./Stock.vue";
import "./shop.css";

createRoot(document.getElementById("react")).render(<Shop />);
createApp(Stock).mount("#vue");
mount(Rating, { target: document.getElementById("svelte") });
