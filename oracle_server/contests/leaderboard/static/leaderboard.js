import { glideWhenLive } from "./glide.js";

glideWhenLive(".standings tbody tr");
